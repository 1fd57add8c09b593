import type { Conversation } from "@watch/engine";
import type { Tables } from "@watch/store";
import type { EventBody } from "../contracts/events.js";
import type { QuestionRef } from "../messages/routing.js";
import type { Agent } from "../project/agent.js";
import type { Project } from "../project/project.js";
import type { StateKey } from "../state/state-table.js";
import type { RunKind } from "./kind.js";
import type { RunResults } from "./results.js";

export interface RunRequest {
  agent: Agent;
  kind: RunKind;
  late?: boolean;
  /** The pending run whose plan is being carried out. */
  approves?: string;
  /** Carries on from an approved plan that was only prose. */
  resume?: { conversation: Conversation | undefined; hasLiveTools: boolean };
  /** The incident that the owner asks about. */
  incidentId?: number;
  /** The chat message that the run answers. Its words go only there. */
  question?: QuestionRef;
  /** What the model is told before its task. It may hold private data. */
  background?: string;
  signal?: AbortSignal;
  /** Runs inside the claim's transaction, and throws to call the run off. */
  onClaim?(tables: Tables, runId: string): Promise<void>;
}

/** A run between its claim and its settling. */
export interface ActiveRun extends RunRequest {
  id: string;
  /** The machine that it runs on. */
  host: string;
  /** The owner's files as they were at the claim. */
  project: Project;
  /** Where the agent's findings and cursors are kept. */
  stateKey: StateKey;
  startedAt: number;
  /** Aborts on an interruption, and at the run's timeout. */
  signal: AbortSignal;
  results: RunResults;
  now(): number;
  emit(body: EventBody): void;
  /** A transaction that waits out a store outage. `work` must be safe to repeat. */
  persist<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result>;
}

/** A run that another process has taken for dead must neither spend nor act again. */
export async function assertStillRunning(tables: Tables, { id }: ActiveRun): Promise<void> {
  if ((await tables.runs.get(id))?.status !== "running") {
    throw new Error("Another process has marked this run as interrupted.");
  }
}
