import type { AskOptions } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import { adHocAgent, proposingAgent } from "../project/find-agent.js";
import { HOW_TO_ADD_A_MODEL, modelsFor } from "../project/models.js";
import { listIncidents } from "../queries/incidents.js";
import { findIncident } from "../records/incidents/incident.js";
import type { RunRequest } from "../run/active-run.js";
import { executeRun } from "../run/execute.js";
import { RUN_KINDS } from "../run/kind.js";
import { describeBackground, type Exchange } from "../run/prompt/background.js";
import type { Runtime } from "../run/runtime.js";

const MAX_TASK_CHARS = 100_000;

interface Asking extends AskOptions, Pick<RunRequest, "question" | "onClaim"> {
  /** The conversation so far, oldest first. */
  earlier?: readonly Exchange[];
}

/** Gives the run's id. A question in a chat, or about an incident, can only propose changes. */
export async function ask(runtime: Runtime, task: string, asking: Asking = {}): Promise<string> {
  const { incident: id, earlier = [], ...request } = asking;

  if (task.trim() === "" || task.length > MAX_TASK_CHARS) {
    throw new WatchError("usage", `Give a task of 1 to ${MAX_TASK_CHARS} characters.`);
  }

  const project = runtime.reload();
  const incident = id === undefined ? undefined : await findIncident(runtime.store, id);
  const agent =
    incident || request.question ? proposingAgent(project, task) : adHocAgent(project, "ask", task);

  if (modelsFor(runtime, agent).length === 0) {
    throw new WatchError("settings", `Asking needs a model: ${HOW_TO_ADD_A_MODEL}`);
  }

  const open = request.question && !incident ? await listIncidents(runtime) : [];

  return executeRun(runtime, {
    ...request,
    agent,
    kind: RUN_KINDS.ask,
    incidentId: incident?.id,
    background: describeBackground({ open, earlier }),
  });
}
