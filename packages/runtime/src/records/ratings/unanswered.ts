import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, sharedKey } from "../../state/state-table.js";

const waits = defineState("rating_wait", z.object({ since: z.number() }));
const KEY = sharedKey("owner");

/** Since when the owner has been asked for ratings and given none. It counts while any run waits. */
export async function readUnansweredSince(tables: Tables): Promise<number | undefined> {
  return (await waits.get(tables, KEY))?.since;
}

export function restartUnanswered(tables: Tables, now: number): Promise<void> {
  return waits.put(tables, KEY, { since: now });
}
