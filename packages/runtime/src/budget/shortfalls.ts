import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState } from "../state/state-table.js";

// A call needs its bound free, which is more than it will cost. So the last of a day's money can
// look enough for a run and not be, and the agent would fail on it at every slot until midnight.

export const shortfalls = defineState(
  "shortfall",
  z.object({ day: z.string(), nanoUsd: z.number() }),
);

/** By agent, the amounts that have proved too little on that day. */
export async function readShortfalls(tables: Tables, day: string): Promise<Map<string, number>> {
  const entries = (await shortfalls.list(tables)).filter(({ value }) => value.day === day);

  return new Map(entries.map(({ name, value }) => [name, value.nanoUsd]));
}
