import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, sharedKey } from "../state/state-table.js";
import { DAY_MS } from "../util/clock.js";

/** An agent that looks this seldom must still know which windows its logs span. */
const REMEMBERED_MS = 31 * DAY_MS;
const MAX_REMEMBERED = 200;

const windowSchema = z.object({
  /** Set when a command holds it open. */
  holder: z.string().optional(),
  from: z.number(),
  until: z.number(),
});

/** A maintenance window, for all hosts. Looks go on in it, and nobody is paged. */
export type QuietWindow = z.infer<typeof windowSchema>;

const windows = defineState("quiet", z.array(windowSchema));
const KEY = sharedKey("windows");

export async function quietWindows(tables: Tables): Promise<QuietWindow[]> {
  return (await windows.get(tables, KEY)) ?? [];
}

/** When the present window ends, if there is one. */
export async function quietUntil(tables: Tables, now: number): Promise<number | undefined> {
  const present = (await quietWindows(tables)).filter(
    ({ from, until }) => from <= now && now < until,
  );

  return present.length > 0 ? Math.max(...present.map(({ until }) => until)) : undefined;
}

/** Opens a holder's window, or moves its end. Those of other holders stay. Inside a transaction. */
export async function setQuiet(
  tables: Tables,
  { holder, until }: Omit<QuietWindow, "from">,
  now: number,
): Promise<void> {
  const kept = (await quietWindows(tables)).filter((window) => window.until > now - REMEMBERED_MS);
  const own = kept.find((window) => window.holder === holder && window.until > now);
  const others = kept.filter((window) => window !== own);

  await windows.put(
    tables,
    KEY,
    [...others, { holder, from: own?.from ?? now, until }].slice(-MAX_REMEMBERED),
  );
}

/** Ends every window. Inside a transaction. */
export async function endQuiet(tables: Tables, now: number): Promise<void> {
  const ended = (await quietWindows(tables)).map((window) => ({
    ...window,
    until: Math.min(window.until, now),
  }));

  await windows.put(tables, KEY, ended);
}
