import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, type StateKey } from "../../state/state-table.js";
import { DAY_MS, MINUTE_MS } from "../../util/clock.js";

// A condition is trouble with Watch itself: an outage, a blind check, a spent budget.
// Its start and its end are each announced once.

/** A condition that returns this soon after its end must stay away as long to end again. */
const STEADY_MS = 30 * MINUTE_MS;

const MAX_REMEMBERED_CAUSES = 200;

const conditionSchema = z.object({
  text: z.string(),
  causes: z.array(z.string()),
  since: z.number(),
  toldAt: z.number(),
  flapping: z.boolean(),
  /** How often it was announced again for a new cause. */
  retellings: z.number().optional(),
  goneSince: z.number().optional(),
  endedAt: z.number().optional(),
});

type Condition = z.infer<typeof conditionSchema>;

export interface Trouble {
  /** Plain text for the owner. */
  text: string;
  /** One that was not there before is announced, even though the condition already stands. */
  causes?: readonly string[];
  remindMs?: number;
}

const conditions = defineState("condition", conditionSchema);

/** The first new cause is told at once, and each further one after twice as long a pause. */
function mayRetell({ toldAt, retellings = 0 }: Condition, now: number): boolean {
  return retellings === 0 || now - toldAt >= Math.min(STEADY_MS * 2 ** (retellings - 1), DAY_MS);
}

/** Gives the text if the owner should hear it now. Call it inside a transaction. */
export async function raiseCondition(
  tables: Tables,
  stateKey: StateKey,
  { text, causes = [], remindMs = Number.POSITIVE_INFINITY }: Trouble,
  now: number,
): Promise<string | undefined> {
  const before = await conditions.get(tables, stateKey);

  if (!before || before.endedAt !== undefined) {
    const flapping = before?.endedAt !== undefined && now - before.endedAt < STEADY_MS;

    await conditions.put(tables, stateKey, {
      text,
      causes: [...causes],
      flapping,
      since: now,
      toldAt: now,
    });

    return text;
  }

  const newCauses = causes.filter(
    (cause) => mayRetell(before, now) && !before.causes.includes(cause),
  );
  const isNews = newCauses.length > 0 || now - before.toldAt >= remindMs;

  if (isNews || before.goneSince !== undefined) {
    await conditions.put(tables, stateKey, {
      ...before,
      text,
      causes: [...before.causes, ...newCauses].slice(-MAX_REMEMBERED_CAUSES),
      retellings: (before.retellings ?? 0) + Number(newCauses.length > 0),
      toldAt: isNews ? now : before.toldAt,
      goneSince: undefined,
    });
  }

  return isNews ? text : undefined;
}

/** Gives `text` if the condition stood and has now ended. Call it inside a transaction. */
export async function endCondition(
  tables: Tables,
  stateKey: StateKey,
  text: string,
  now: number,
): Promise<string | undefined> {
  const condition = await conditions.get(tables, stateKey);

  if (!condition || condition.endedAt !== undefined) {
    return undefined;
  }

  const goneSince = condition.goneSince ?? now;
  const hasEnded = !condition.flapping || now - goneSince >= STEADY_MS;

  await conditions.put(tables, stateKey, {
    ...condition,
    goneSince,
    endedAt: hasEnded ? now : undefined,
  });

  return hasEnded ? text : undefined;
}

/** Forgets a condition without a word, when its host is no more. */
export function dropCondition(tables: Tables, stateKey: StateKey): Promise<void> {
  return conditions.delete(tables, stateKey);
}

export async function standingConditions(
  tables: Tables,
  host?: string,
): Promise<(StateKey & Condition)[]> {
  const all = await conditions.list(tables, host);

  return all
    .filter(({ value }) => value.endedAt === undefined)
    .map(({ value, ...stateKey }) => ({ ...stateKey, ...value }));
}
