import type { Level } from "../levels.js";
import type { Entry } from "../parse/entry-joiner.js";
import type { Kind } from "./kind.js";
import type { Route } from "./routes.js";

export const MAX_EXAMPLES = 32;

/** The entries of one kind in one file. */
export interface Tally extends Kind {
  path: string;
  level: Level;
  /** For access lines. */
  request: { route: Route; status: number } | undefined;
  count: number;
  firstAt: number;
  lastAt: number;
  first: Entry;
  last: Entry;
  /** An even draw from the entries after the first. */
  examples: Entry[];
}

export function openTally(
  { key, template }: Kind,
  path: string,
  entry: Entry,
  request?: Tally["request"],
): Tally {
  return {
    key,
    template,
    path,
    level: entry.level,
    request,
    count: 0,
    firstAt: Number.POSITIVE_INFINITY,
    lastAt: Number.NEGATIVE_INFINITY,
    first: entry,
    last: entry,
    examples: [],
  };
}

export function countEntry(tally: Tally, entry: Entry): void {
  tally.count += entry.count;
  tally.last = entry;

  if (entry.time !== undefined) {
    tally.firstAt = Math.min(tally.firstAt, entry.time);
    tally.lastAt = Math.max(tally.lastAt, entry.time);
  }
}

/** Reservoir sampling, with a hash of the count for chance: one log always gives one result. */
export function exampleSlotOf({ examples, count }: Tally): number {
  const chance = (Math.imul(count ^ (count >>> 3), 0x9e3779b1) >>> 0) / 2 ** 32;

  return examples.length < MAX_EXAMPLES ? examples.length : Math.floor(chance * count);
}

/** Both are of one file. */
export function mergeTally(into: Tally, other: Tally): void {
  into.count += other.count;
  into.firstAt = Math.min(into.firstAt, other.firstAt);
  into.lastAt = Math.max(into.lastAt, other.lastAt);

  if (into.examples.length < 2 * MAX_EXAMPLES) {
    into.examples.push(other.first, ...other.examples);
  }

  into.first = other.first.lineNumber < into.first.lineNumber ? other.first : into.first;
  into.last = other.last.lineNumber > into.last.lineNumber ? other.last : into.last;
}
