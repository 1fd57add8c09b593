import type { Conversation } from "@watch/engine";
import type { Tables } from "@watch/store";
import type { EventBody } from "../events.js";
import type { Agent } from "../project/agent.js";
import type { Project } from "../project/project.js";
import type { Runtime } from "../runtime.js";
import type { Place } from "../state/shelf.js";
import type { RunDetails, Trigger } from "../views/run.js";
import type { Notebook } from "./notebook.js";

export interface RunRequest {
  agent: Agent;
  trigger: Trigger;
  /** `ask` and `lua` runs may overlap, and raise no lasting alerts. */
  adHoc?: "ask" | "lua";
  late?: boolean;
  /** The pending run whose plan is being carried out. */
  approves?: string;
  /** Carries on from an approved plan that was only prose. */
  resume?: { conversation: Conversation | undefined; hasLiveTools: boolean };
  signal?: AbortSignal;
  /** Runs inside the claim's transaction, and throws to call the run off. */
  onClaim?(tables: Tables, runId: string): Promise<void>;
}

/** A run between its claim and its settling. */
export interface ActiveRun extends RunRequest {
  id: string;
  runtime: Runtime;
  /** The owner's files as they were at the claim. */
  project: Project;
  /** Where the agent's findings and cursors are kept. */
  place: Place;
  startedAt: number;
  /** Aborts on an interruption, and at the run's timeout. */
  signal: AbortSignal;
  notebook: Notebook;
  emit(body: EventBody): void;
  /** A transaction that waits out a store outage. `work` must be safe to repeat. */
  persist<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result>;
}

/** As stored. The lock lets another process tell whether the run is still alive. */
export interface StoredDetails extends RunDetails {
  lock?: Place;
  /** Stored before each is made, so that the owner hears of them even after a crash. */
  actions?: string[];
}

export const NO_DETAILS: RunDetails = {
  model: null,
  turns: 0,
  late: false,
  goal_hash: null,
  prompt_hash: null,
  allocation: null,
  verification_before: null,
  verification_after: null,
  findings: [],
  looked_at: [],
  failed_looks: [],
  approves: null,
  report_path: null,
};

/** Inside a transaction. */
export async function updateDetails(
  tables: Tables,
  runId: string,
  changes: Partial<StoredDetails>,
): Promise<void> {
  const details = (await tables.runs.get(runId))?.details as StoredDetails;

  await tables.runs.update(runId, { details: { ...details, ...changes } });
}

/** A run that another process has taken for dead must neither spend nor act again. */
export async function assertStillRunning(tables: Tables, { id }: ActiveRun): Promise<void> {
  if ((await tables.runs.get(id))?.status !== "running") {
    throw new Error("Another process has marked this run as interrupted.");
  }
}
