import { MAX_ENTRY_CHARS } from "./group/describe.js";
import { familyKeysOf } from "./group/families.js";
import { sampleOf } from "./group/sample.js";
import type { Tally } from "./group/tally.js";
import type { Entry } from "./parse/entry-joiner.js";
import type { LineParser } from "./parse/line-parser.js";

export interface LogEntry {
  path: string;
  line: number;
  /** ISO 8601. */
  at?: string;
  text: string;
}

interface Found {
  path: string;
  entry: Entry;
  order: number;
}

function newestFirst(left: Found, right: Found): number {
  return (right.entry.time ?? 0) - (left.entry.time ?? 0) || right.order - left.order;
}

/** Keeps the newest entries of one group. */
export class NewestEntries {
  total = 0;

  readonly #isWanted = new Map<Tally, boolean>();
  #found: Found[] = [];

  constructor(
    private readonly key: string,
    private readonly limit: number,
  ) {}

  readonly add = (entry: Entry, tally: Tally): void => {
    if (!this.#isWanted.has(tally)) {
      this.#isWanted.set(tally, tally.key === this.key || familyKeysOf(tally).includes(this.key));
    }

    if (this.#isWanted.get(tally)) {
      this.total += entry.count;
      this.#found.push({ path: tally.path, entry, order: this.total });
    }

    if (this.#found.length > 2 * this.limit) {
      this.#found = this.#newest();
    }
  };

  describe(parser: LineParser): LogEntry[] {
    return this.#newest().map(({ path, entry }) => ({
      path,
      line: entry.lineNumber,
      ...(entry.time !== undefined && { at: new Date(entry.time).toISOString() }),
      text: sampleOf(entry, parser, MAX_ENTRY_CHARS),
    }));
  }

  #newest(): Found[] {
    return this.#found.sort(newestFirst).slice(0, this.limit);
  }
}
