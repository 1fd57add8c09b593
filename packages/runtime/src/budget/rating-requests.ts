import { chooseRatings } from "@watch/allocator";
import type { RunRecord, Tables } from "@watch/store";
import { readUnansweredSince, restartUnanswered } from "../records/ratings/unanswered.js";
import type { StoreContext } from "../state/context.js";
import { groupBy } from "../util/lists.js";
import { MAX_COUNTED_UNRATED, readInputs } from "./inputs.js";
import { readLedger } from "./ledger.js";

/** Newest first within an agent. A run from outside the portfolio moves no money, so it comes last. */
async function byImportance(
  context: StoreContext,
  tables: Tables,
  waiting: RunRecord[],
): Promise<Set<RunRecord>> {
  const { input } = await readInputs(context, tables, await readLedger(context, tables), new Set());
  const runsOf = groupBy(waiting, ({ agent }) => agent);

  const chosen = [...chooseRatings(input)].flatMap(
    ([agent, count]) => runsOf.get(agent)?.slice(0, count) ?? [],
  );

  return new Set([...chosen, ...waiting]);
}

/** Call it when a run has begun to await a rating. Leaves the `max_unrated` that matter most. */
export async function limitRatingRequests(context: StoreContext, tables: Tables): Promise<void> {
  const { maxUnrated } = context.project().settings;
  const waiting = await tables.runs.list({ awaitsRating: true, limit: MAX_COUNTED_UNRATED });

  if (waiting.length === 1 || (await readUnansweredSince(tables)) === undefined) {
    await restartUnanswered(tables, context.clock.now());
  }

  if (waiting.length > maxUnrated) {
    for (const { id } of [...(await byImportance(context, tables, waiting))].slice(maxUnrated)) {
      await tables.runs.update(id, { awaitsRating: false });
    }
  }
}
