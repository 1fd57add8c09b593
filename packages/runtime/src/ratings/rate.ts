import type { Tables } from "@watch/store";
import type { ActiveRun } from "../run/active-run.js";
import { notify } from "../run/notify.js";
import type { Runtime } from "../runtime.js";
import { findRun } from "../views/find-run.js";
import type { Outcome, Verification } from "../views/run.js";
import { WatchError } from "../watch-error.js";

export const OUTCOMES: readonly Outcome[] = ["useful", "neutral", "harmful"];

const MAX_NOTE_CHARS = 2000;

/** Gives the run's whole id. */
export async function rateByOwner(
  runtime: Runtime,
  idPrefix: string,
  value: Outcome,
  note?: string,
): Promise<string> {
  if (!OUTCOMES.includes(value)) {
    throw new WatchError("usage", `"${value}" is not an outcome. Use useful, neutral or harmful.`);
  }

  if (note && note.length > MAX_NOTE_CHARS) {
    throw new WatchError("usage", `A note holds at most ${MAX_NOTE_CHARS} characters.`);
  }

  const { store, clock } = runtime;
  const { mask, agents } = runtime.project();
  const run = await findRun(store, idPrefix);

  if (run.status === "running") {
    throw new WatchError("refused", `${run.id} is still running.`);
  }

  await store.transaction(({ ratings }) =>
    ratings.append({
      runId: run.id,
      value,
      source: "owner",
      note: note ? mask.apply(note) : null,
      at: clock.now(),
    }),
  );

  const agent = agents.find(({ name }) => name === run.agent);

  // Adding a note to a rating is no news.
  if (agent && run.rating !== value) {
    await notify(runtime, agent, run, value);
  }

  return run.id;
}

/** An automatic rating never overrules one that the owner gave. */
export async function rateAutomatically(
  tables: Tables,
  rating: {
    runId: string;
    value: Outcome;
    source: "verify" | "plan" | "pull_request";
    note: string;
    at: number;
  },
): Promise<void> {
  const earlier = await tables.ratings.list(rating.runId);

  if (earlier.every(({ source }) => source !== "owner")) {
    await tables.ratings.append(rating);
  }
}

/** The run that earns what this one achieves: for a plan carried out, the one that paid to make it. */
export function creditedRunOf(run: ActiveRun): string {
  return run.approves && !run.resume ? run.approves : run.id;
}

export async function rateByVerifier(
  tables: Tables,
  run: ActiveRun,
  after: Verification | undefined,
): Promise<void> {
  if (after && !after.error) {
    await rateAutomatically(tables, {
      runId: creditedRunOf(run),
      value: after.passed ? "useful" : "neutral",
      source: "verify",
      note: after.passed ? "the verify command now passes" : "the verify command still fails",
      at: run.runtime.clock.now(),
    });
  }
}
