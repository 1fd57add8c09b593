import type { Tables } from "@watch/store";
import { z } from "zod";
import type { WatchEvent } from "../contracts/events.js";
import { type Run, type RunQuery, VERDICTS } from "../contracts/run.js";
import { WatchError } from "../contracts/watch-error.js";
import { parseSince } from "../project/since.js";
import type { StoreContext } from "../state/context.js";
import { findRun } from "../state/find-run.js";
import { parseStored } from "../state/state-table.js";
import { toRuns } from "./to-run.js";

const DEFAULT_LIMIT = 20;
const MAX_LIMIT = 10_000;

const TROUBLE = {
  statuses: ["error", "incomplete", "interrupted"],
  verdicts: VERDICTS.filter((verdict) => verdict !== "all_clear"),
};

const eventOrigin = z.object({ type: z.string(), at: z.string() });

/** Events are only passed on, so their other fields stay as they were emitted. */
const eventSchema = z.custom<WatchEvent>((body) => eventOrigin.safeParse(body).success);

export async function showRun(tables: Tables, idPrefix: string): Promise<Run> {
  const [run] = await toRuns(tables, [await findRun(tables, idPrefix)]);

  return run as Run;
}

export async function listRuns(
  { store: tables, clock, project }: StoreContext,
  query: RunQuery = {},
): Promise<Run[]> {
  const { agent, status, awaitsRating, limit = DEFAULT_LIMIT } = query;

  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new WatchError("usage", `The limit must be a whole number from 1 to ${MAX_LIMIT}.`);
  }

  const before = query.before === undefined ? undefined : (await findRun(tables, query.before)).id;
  const [since, until] = [query.since, query.until].map((time) =>
    time === undefined ? undefined : parseSince(time, clock.now(), project().settings.timezone),
  );

  return toRuns(
    tables,
    await tables.runs.list({
      agent,
      status,
      awaitsRating,
      before,
      since,
      until,
      anyOf: query.trouble ? TROUBLE : undefined,
      exceptStatuses: query.except,
      limit,
    }),
  );
}

export async function timelineOf(
  tables: Tables,
  idPrefix: string,
  skip = 0,
): Promise<WatchEvent[]> {
  const { id } = await findRun(tables, idPrefix);
  const events = await tables.events.list(id, skip);

  return events.map(({ body }) => parseStored(eventSchema, body, `event of ${id}`));
}
