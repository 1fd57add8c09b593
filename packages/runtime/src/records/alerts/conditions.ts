import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, type StateKey } from "../../state/state-table.js";
import { DAY_MS, MINUTE_MS } from "../../util/clock.js";
import { begin, describeFlapping, end, lifecycleSchema, markTold, newsOf } from "../lifecycle.js";

// A condition is trouble with Watch itself: an outage, a blind check, a spent budget.
// Call these functions inside a transaction.

const FIRST_RETELLING_PAUSE_MS = 30 * MINUTE_MS;
const MAX_REMEMBERED_CAUSES = 200;

const accountSchema = z.object({
  text: z.string(),
  causes: z.array(z.string()),
  /** How often it was announced again for a new cause. */
  retellings: z.number().default(0),
  /** What to say of its end, once that is due. */
  endText: z.string().optional(),
});

const format1Schema = accountSchema
  .extend({
    since: z.number(),
    toldAt: z.number(),
    goneSince: z.number().optional(),
    endedAt: z.number().optional(),
  })
  .transform(({ since, toldAt, goneSince, endedAt, ...account }) => ({
    ...account,
    isOpen: (goneSince ?? endedAt) === undefined,
    changedAt: goneSince ?? endedAt ?? since,
    isToldOpen: endedAt === undefined,
    toldAt,
    relapses: 0,
    steadyMs: 0,
  }));

const conditionSchema = accountSchema.extend(lifecycleSchema.shape);

type Condition = z.infer<typeof conditionSchema>;

export interface Trouble {
  /** Plain text for the owner. */
  text: string;
  /** One that was not there before is announced, even though the condition already stands. */
  causes?: readonly string[];
  remindMs?: number;
}

const conditions = defineState<Condition>("condition", conditionSchema.or(format1Schema));

/** The first new cause is told at once, and each further one after twice as long a pause. */
function mayRetell({ toldAt = 0, retellings }: Condition, now: number): boolean {
  const pauseMs = Math.min(FIRST_RETELLING_PAUSE_MS * 2 ** (retellings - 1), DAY_MS);

  return retellings === 0 || now - toldAt >= pauseMs;
}

/** Gives the text if the owner should hear it now. */
export async function raiseCondition(
  tables: Tables,
  key: StateKey,
  { text, causes = [], remindMs }: Trouble,
  now: number,
): Promise<string | undefined> {
  const before = await conditions.get(tables, key);
  const lifecycle = begin(before, now);
  const known = before && lifecycle.isToldOpen ? before : undefined;

  const newCauses = causes.filter(
    (cause) => !known || (mayRetell(known, now) && !known.causes.includes(cause)),
  );
  const isNews = newCauses.length > 0 || newsOf(lifecycle, now, remindMs) !== undefined;

  if (isNews || lifecycle !== before || text !== before.text) {
    await conditions.put(tables, key, {
      ...(isNews ? markTold(lifecycle, now) : lifecycle),
      text,
      causes: [...(known?.causes ?? []), ...newCauses].slice(-MAX_REMEMBERED_CAUSES),
      retellings: known ? known.retellings + Number(newCauses.length > 0) : 0,
    });
  }

  return isNews ? [text, describeFlapping(lifecycle)].filter(Boolean).join(" ") : undefined;
}

/** Gives `endText` if the owner should hear now that the condition is over. */
export async function endCondition(
  tables: Tables,
  key: StateKey,
  endText: string,
  now: number,
): Promise<string | undefined> {
  const before = await conditions.get(tables, key);

  if (!before?.isToldOpen) {
    return undefined;
  }

  const lifecycle = end(before, now);
  const isNews = newsOf(lifecycle, now) !== undefined;

  await conditions.put(tables, key, {
    ...before,
    ...(isNews ? markTold(lifecycle, now) : lifecycle),
    endText,
  });

  return isNews ? endText : undefined;
}

/** Forgets a condition without a word, when its host is no more. */
export function dropCondition(tables: Tables, key: StateKey): Promise<void> {
  return conditions.delete(tables, key);
}

async function listConditions(tables: Tables, host?: string): Promise<(StateKey & Condition)[]> {
  return (await conditions.list(tables, host)).map(({ value, ...key }) => ({ ...key, ...value }));
}

export async function standingConditions(
  tables: Tables,
  host?: string,
): Promise<(StateKey & { text: string; causes: string[]; since: number })[]> {
  return (await listConditions(tables, host))
    .filter(({ isOpen }) => isOpen)
    .map(({ host, name, text, causes, changedAt }) => ({
      host,
      name,
      text,
      causes,
      since: changedAt,
    }));
}

/** Those that flapped, and have now stayed away for long enough to say so. */
export async function overdueEndings(
  tables: Tables,
  now: number,
): Promise<(StateKey & { endText: string })[]> {
  return (await listConditions(tables))
    .filter((condition) => newsOf(condition, now) === "resolved")
    .map(({ host, name, text, endText = `This is over: ${text}` }) => ({ host, name, endText }));
}

export async function deleteConditionsEndedBefore(tables: Tables, at: number): Promise<void> {
  for (const { isToldOpen, changedAt, host, name } of await listConditions(tables)) {
    if (!isToldOpen && changedAt < at) {
      await conditions.delete(tables, { host, name });
    }
  }
}
