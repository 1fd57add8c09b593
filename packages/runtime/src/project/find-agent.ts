import { basename, join } from "node:path";
import { WatchError } from "../contracts/watch-error.js";
import type { Agent } from "./agent.js";
import { assetPath } from "./assets.js";
import { buildAgent } from "./build-agent.js";
import { agentKeys } from "./declarations/agent-keys.js";
import { FUNCTION_NAMES } from "./function-names.js";
import { readFile } from "./input/file-cache.js";
import { didYouMean, quote } from "./input/suggest.js";
import { loadAgent } from "./load-agent.js";
import type { Project } from "./project.js";

/** It runs when asked for. Only the owner's own copy of the file is on a schedule. */
function builtInHealth(project: Project): Agent {
  const context = { ...project, read: readFile, goals: [], functionNames: FUNCTION_NAMES };
  const loaded = loadAgent(context, assetPath("agents", "health.md"));

  if ("message" in loaded) {
    throw new WatchError("settings", loaded.message);
  }

  return { ...loaded.value, schedule: undefined };
}

/** The owner's agent, else the built-in `health`. A broken file is an error, never passed over. */
export function findAgent(project: Project, name: string): Agent {
  const agent = project.agents.find((one) => one.name === name);

  if (agent) {
    return agent;
  }

  const problem = project.problems.find(
    (one) => one.agent === name || one.file === join("agents", `${name}.md`),
  );

  if (problem) {
    throw new WatchError("settings", problem.message);
  }

  if (name === "health") {
    return builtInHealth(project);
  }

  const inThatFile = project.agents.find(
    ({ path }) => basename(path, ".md") === basename(name, ".md"),
  );
  const names = [
    ...project.agents.map((one) => one.name),
    ...project.problems.flatMap((one) => one.agent ?? []),
    "health",
  ];
  const hint = didYouMean(inThatFile?.name ?? name, names) || ' "watchd list" shows the agents.';

  throw new WatchError("usage", `There is no such agent: ${quote(name)}.${hint}`);
}

/** The agent behind `watchd ask` or `watchd lua`, which has no file. */
export function adHocAgent(project: Project, name: "ask" | "lua", prompt: string): Agent {
  const values = agentKeys.parse({ memory: name === "ask" });
  const path = join(project.dir, "agents", `${name}.md`);
  const agent = buildAgent(values, { name, path, prompt }, project.settings);

  return name === "ask" ? agent : { ...agent, authority: "observe" };
}

/** The agent that answers a question. Whatever it would change is a plan. */
export function proposingAgent(project: Project, question: string): Agent {
  return { ...adHocAgent(project, "ask", question), authority: "propose" };
}
