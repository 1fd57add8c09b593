import { type Capability, createCapabilities, parseArguments } from "@watch/capabilities";
import { type CapabilityCall, type Gap, healthChecks, runChecks } from "@watch/checks";
import type { Agent } from "../../project/agent.js";
import { findAgent } from "../../project/find-agent.js";
import type { Project } from "../../project/project.js";
import { isGranted } from "../../run/toolbox/authority.js";
import { capabilityOptionsFor } from "../../run/toolbox/capabilities.js";
import { checkpoints } from "../../state/agent-state.js";
import type { StoreContext } from "../../state/context.js";
import { agentKeyOf } from "../../state/state-table.js";
import { failed, ok, type Result, warning } from "./check.js";

function runsHealth({ probe }: Agent): boolean {
  return probe !== undefined && "checks" in probe && probe.checks === healthChecks;
}

/** With no agents at all, `watchd run` uses the bundled one. */
function healthAgentOf(project: Project): Agent | undefined {
  const isBare = project.agents.length === 0 && project.problems.length === 0;

  return isBare ? findAgent(project, "health") : project.agents.find(runsHealth);
}

function asksSite({ probe, schedule }: Agent): boolean {
  if (!probe || !schedule) {
    return false;
  }

  return "code" in probe
    ? probe.code.includes("http_check")
    : probe.checks.some(({ id }) => id === "url");
}

/** A dead application often logs nothing, so only a request shows it. */
export function checkSiteIsWatched(project: Project): Result[] {
  const { urls, jobs } = project.settings;
  const isAskedFor = urls.length > 0 || Object.keys(jobs).length > 0;

  if (isAskedFor && !project.agents.some((agent) => runsHealth(agent) && agent.schedule)) {
    return [
      warning(
        "Nothing checks `urls` or `jobs`, since no agent runs builtin:health on a schedule.",
        "`watchd init` adds one.",
      ),
    ];
  }

  return urls.length === 0 && healthAgentOf(project) && !project.agents.some(asksSite)
    ? [
        warning(
          "Nothing checks that the site answers.",
          "Add its address under `urls` in watchd.yaml.",
        ),
      ]
    : [];
}

function resultOf({ kind, subject, reason, remedy }: Gap): Result {
  const message = reason.includes(subject) ? reason : `${subject}: ${reason.replace(/\.?$/, ".")}`;

  if (kind === "skipped") {
    return ok(message);
  }

  // Only a file that is there and cannot be read is sure to be a fault.
  return (subject === "Logs" ? warning : failed)(
    `Health is unable to check the logs. ${message}`,
    remedy ?? "Put that right, or name the logs to read with `logs` in watchd.yaml.",
  );
}

/** A first look also learns from two weeks of rotated files, which says nothing more of the set-up. */
function withoutHistory(logs: Capability): CapabilityCall {
  return (args, signal) => {
    const request = "rotated" in args ? { ...args, rotated: false, since: "1m" } : args;

    return logs.handler(parseArguments(logs, [request]), { signal, onLook() {} });
  };
}

/** Runs health's own check of the logs, and moves no cursor. */
export async function checkLogs(
  project: Project,
  context: StoreContext | undefined,
  signal: AbortSignal,
): Promise<Result[]> {
  const { settings } = project;
  const agent = healthAgentOf(project);

  if (!agent) {
    return [];
  }

  const logs = createCapabilities(capabilityOptionsFor(project, agent)).find(
    (one) => one.name === "logs" && isGranted(one, agent, settings),
  );
  const saved = context && (await checkpoints.get(context.store, agentKeyOf(agent, context.host)));

  const looks = await runChecks(
    healthChecks.filter(({ id }) => id === "logs"),
    {
      capabilities: logs ? { logs: withoutHistory(logs) } : {},
      settings: { logs: settings.logs, extraRoots: settings.extraRoots },
      states: saved?.checkStates,
      signal,
    },
  );

  const gaps = looks.flatMap((look) => look.gaps).filter(({ hides }) => !hides);

  return gaps.length > 0 ? gaps.map(resultOf) : [ok("The logs can be read.")];
}
