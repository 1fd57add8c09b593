import type { Agent } from "../../project/agent.js";
import { agentKeyOf } from "../../state/state-table.js";
import type { ActiveRun } from "../active-run.js";
import { RUN_KINDS, type RunKind } from "../kind.js";
import { RunResults } from "../results.js";
import type { ToolContext } from "./context.js";
import { openToolbox, type Toolbox } from "./toolbox.js";

/**
 * Opens an agent's functions outside any stored run: nothing is claimed or settled, so no cursor
 * moves and no message goes out. Its events go to the audit log, under the agent's name.
 */
export async function withUnrecordedRun<Result>(
  context: ToolContext,
  { agent, signal, kind = RUN_KINDS.lua }: { agent: Agent; signal: AbortSignal; kind?: RunKind },
  work: (run: ActiveRun, toolbox: Toolbox) => Result | Promise<Result>,
): Promise<Result> {
  const timeout = new AbortController();
  const startedAt = context.clock.now();

  const run: ActiveRun = {
    id: "",
    agent,
    kind,
    host: context.host,
    project: context.project(),
    stateKey: agentKeyOf(agent, context.host),
    startedAt,
    signal: AbortSignal.any([signal, context.closed, timeout.signal]),
    results: new RunResults(),
    now: () => context.clock.now(),
    emit: (body) => context.emit(body, { id: null, agent: agent.name }),
    persist: () => Promise.reject(new Error("An unrecorded run stores nothing.")),
  };

  const blank = { findings: [], checkpoint: {}, stats: { quietSince: startedAt }, memory: "" };
  const toolbox = await openToolbox(context, run, blank);
  const timer = setTimeout(() => timeout.abort(), agent.timeoutMs).unref();

  try {
    return await work(run, toolbox);
  } finally {
    clearTimeout(timer);
    await toolbox.close();
  }
}
