import { openToolbox, type Toolbox } from "../lua/toolbox.js";
import type { Agent } from "../project/agent.js";
import type { ActiveRun } from "../run/active-run.js";
import { Notebook } from "../run/notebook.js";
import type { Runtime } from "../runtime.js";
import { placeOf } from "../state/shelf.js";

/**
 * Opens an agent's functions outside any stored run: nothing is claimed or settled, so no cursor
 * moves and no message goes out. Its events go to the audit log, under the agent's name.
 */
export async function withUnrecordedRun<Result>(
  runtime: Runtime,
  { agent, signal }: { agent: Agent; signal: AbortSignal },
  work: (run: ActiveRun, toolbox: Toolbox) => Result | Promise<Result>,
): Promise<Result> {
  const timeout = new AbortController();
  const startedAt = runtime.clock.now();

  const run: ActiveRun = {
    id: "",
    agent,
    trigger: "manual",
    runtime,
    project: runtime.project(),
    place: placeOf(agent, runtime.host),
    startedAt,
    signal: AbortSignal.any([signal, runtime.closed, timeout.signal]),
    notebook: new Notebook(),
    emit: (body) => runtime.emit(body, { id: null, agent: agent.name }),
    persist: () => Promise.reject(new Error("An unrecorded run stores nothing.")),
  };

  const blank = { findings: [], bookmark: {}, track: { quietSince: startedAt }, memory: "" };
  const toolbox = await openToolbox(run, blank);
  const timer = setTimeout(() => timeout.abort(), agent.timeoutMs).unref();

  try {
    return await work(run, toolbox);
  } finally {
    clearTimeout(timer);
    await toolbox.close();
  }
}
