import { dirname, relative } from "node:path";
import type { z } from "zod";
import type { WatchError } from "../contracts/watch-error.js";
import type { Agent, Goal, Probe, Schedule } from "./agent.js";
import { assetPath } from "./assets.js";
import { type AgentParts, buildAgent } from "./build-agent.js";
import { healthProbe, urlProbe } from "./built-in-probes.js";
import { AGENT_KEY_NAMES, agentKeys } from "./declarations/agent-keys.js";
import { BUILT_IN_PROBES } from "./declarations/probe-keys.js";
import { faultInToolName, withDots } from "./function-names.js";
import type { ReadFile } from "./input/file-cache.js";
import { check, type KeyPath, mistakeAt, mistakesIn } from "./input/mistake.js";
import { textOf } from "./input/owner-text.js";
import { didYouMean, quote } from "./input/suggest.js";
import { type Loaded, loadMarkdown, type MarkdownFile } from "./load-markdown.js";
import { loadMcpServers } from "./load-mcp.js";
import { parseSchedule } from "./parse-schedule.js";
import type { Project } from "./project.js";
import { resolvePath } from "./resolve-path.js";

/** The runs of `watchd ask` and `watchd lua` are kept under these. */
export const RESERVED_NAMES = ["ask", "lua"];

export interface AgentContext extends Pick<Project, "dir" | "settings" | "variables"> {
  read: ReadFile;
  goals: readonly Loaded<Goal>[];
  functionNames: readonly string[];
}

type AgentFile = AgentContext & MarkdownFile;

function wrong({ frontmatter }: AgentFile, path: KeyPath, message: string): WatchError {
  return mistakesIn(frontmatter, [{ path, message }]);
}

function findGoal(agent: AgentFile, name: string): Goal {
  const goal = agent.goals.find((one) => one.name === name.normalize());

  if (!goal) {
    const hint =
      didYouMean(
        name,
        agent.goals.map((one) => one.name),
      ) || ` Add goals/${name}.md.`;

    throw wrong(agent, ["goal"], `there is no goal ${quote(name)}.${hint}`);
  }

  if (!("value" in goal)) {
    throw wrong(agent, ["goal"], `its goal does not load: ${goal.message}`);
  }

  return goal.value;
}

function readSchedule(
  agent: AgentFile,
  text: string,
  timezone = agent.settings.timezone,
): Schedule {
  const schedule = parseSchedule(text, timezone);

  if (!schedule) {
    throw wrong(
      agent,
      ["schedule"],
      `expected an interval of 1s or more, such as 5m or 1h30m, or a cron expression that fires, such as "15 7 * * *", not ${quote(text)}.`,
    );
  }

  return schedule;
}

/** Looks in the project folder, then beside the agent's file. */
function readNamedFile(
  agent: AgentFile,
  key: string,
  written: string,
): { path: string; text: string } {
  for (const base of [agent.dir, dirname(agent.path)]) {
    const path = resolvePath(base, written, agent.variables.HOME);
    const content = agent.read(path);

    if (content) {
      return { path, text: textOf(relative(agent.dir, path), content) };
    }
  }

  throw wrong(agent, [key], `there is no file ${quote(written)} in the project folder.`);
}

function bundledScript(agent: AgentFile, name: "page" | "backup"): Probe {
  const { path, text } = readNamedFile(agent, "probe", assetPath("probes", `${name}.lua`));

  const keys: z.ZodType<Record<string, unknown>> = BUILT_IN_PROBES[name];

  return { path, code: text, isBundled: true, args: check(agent.frontmatter, keys, "probe_args") };
}

function readProbe(agent: AgentFile, written: string, args: Record<string, unknown> = {}): Probe {
  if (/\.lua$/i.test(written)) {
    const { path, text } = readNamedFile(agent, "probe", written);

    return { path, code: text, args };
  }

  const { frontmatter } = agent;

  switch (written) {
    case "builtin:health":
      return healthProbe(check(frontmatter, BUILT_IN_PROBES.health, "probe_args"));
    case "builtin:url":
      return urlProbe(check(frontmatter, BUILT_IN_PROBES.url, "probe_args"));
    case "builtin:page":
      return bundledScript(agent, "page");
    case "builtin:backup":
      return bundledScript(agent, "backup");
  }

  const names = Object.keys(BUILT_IN_PROBES).map((name) => `builtin:${name}`);
  const expected = `expected a .lua file or one of ${names.join(", ")}, not ${quote(written)}.`;

  throw wrong(agent, ["probe"], expected + didYouMean(written, names));
}

function readMcp(agent: AgentFile, written: string): AgentParts["mcp"] {
  const { path, text } = readNamedFile(agent, "mcp_config", written);

  return { text, servers: loadMcpServers(relative(agent.dir, path), text, agent.variables) };
}

function toAgent(agent: AgentFile): Agent {
  const { name, path, file, body } = agent;
  const values = check(agent.frontmatter, agentKeys);

  if (RESERVED_NAMES.includes(name.toLowerCase())) {
    throw wrong(agent, ["name"], `${quote(name)} is the name of a command. Choose another.`);
  }

  for (const [index, tool] of values.tools.entries()) {
    const fault = faultInToolName(withDots(tool), agent.functionNames);

    if (fault) {
      throw wrong(agent, ["tools", index], fault);
    }
  }

  if (values.probe_args && !values.probe) {
    throw wrong(agent, ["probe_args"], "there is no probe to take these. Set probe.");
  }

  if (!body && !values.probe) {
    throw mistakeAt(
      file,
      "there is nothing to do. Write a prompt below the frontmatter, or set probe.",
    );
  }

  const parts: AgentParts = {
    name,
    path,
    prompt: body,
    goal: values.goal ? findGoal(agent, values.goal) : undefined,
    schedule: values.schedule ? readSchedule(agent, values.schedule, values.timezone) : undefined,
    probe: values.probe ? readProbe(agent, values.probe, values.probe_args) : undefined,
    resolveAfterMs: "resolve_after" in agent.frontmatter.values ? values.resolve_after : undefined,
    mcp: values.mcp_config ? readMcp(agent, values.mcp_config) : undefined,
  };

  return buildAgent(values, parts, agent.settings);
}

export function loadAgent(context: AgentContext, path: string): Loaded<Agent> {
  return loadMarkdown({ ...context, path, keys: AGENT_KEY_NAMES }, (markdown) =>
    toAgent({ ...context, ...markdown }),
  );
}
