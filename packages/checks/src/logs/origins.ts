import type { Group } from "@watch/logs";
import { z } from "zod";
import { MINUTE_MS } from "../time.js";

const MAX_LOGS = 200;
const OPENING_MS = 20 * MINUTE_MS;

/** When the known history of each log begins, and that of all. */
export const originsSchema = z.object({ all: z.number(), byLog: z.record(z.string(), z.number()) });

export type Origins = z.output<typeof originsSchema>;

/** A log's name without the number or date of a rotation. */
function logOf(path: string): string {
  return path.replace(/\.gz$|[._-]?\d+/g, "");
}

export function originsOf(groups: readonly Group[], now: number): Origins {
  const byLog = new Map<string, number>();

  for (const { path, first_at } of groups) {
    const at = first_at ? Math.min(now, Date.parse(first_at)) : now;

    byLog.set(logOf(path), Math.min(at, byLog.get(logOf(path)) ?? at));
  }

  const kept = [...byLog].slice(0, MAX_LOGS);

  return { all: Math.min(now, ...kept.map(([, at]) => at)), byLog: Object.fromEntries(kept) };
}

/** Whether something that first came at `at` was there from the start, for all that is known. */
export function isOriginal({ all, byLog }: Origins, path: string, at: number): boolean {
  return at - (byLog[logOf(path)] ?? all) <= OPENING_MS;
}
