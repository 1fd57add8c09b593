import { OUTCOMES, type Outcome } from "../contracts/run.js";
import { WatchError } from "../contracts/watch-error.js";
import type { MessageContext } from "../messages/context.js";
import { restartUnanswered } from "../records/ratings/unanswered.js";
import { notify } from "../run/notify.js";
import { findRun } from "../state/find-run.js";

const MAX_NOTE_CHARS = 2000;

/** Gives the run's whole id. */
export async function rateByOwner(
  context: MessageContext,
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

  const { store, clock } = context;
  const { mask, agents } = context.project();
  const run = await findRun(store, idPrefix);

  if (run.status === "running") {
    throw new WatchError("refused", `${run.id} is still running.`);
  }

  await store.transaction(async (tables) => {
    await restartUnanswered(tables, clock.now());
    await tables.ratings.append({
      runId: run.id,
      value,
      source: "owner",
      note: note ? mask.apply(note) : null,
      at: clock.now(),
    });
  });

  const agent = agents.find(({ name }) => name === run.agent);

  // Adding a note to a rating is no news.
  if (agent && run.rating !== value) {
    await notify(context, agent, run, value);
  }

  return run.id;
}
