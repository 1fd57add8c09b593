import { type Level, rankOf } from "../levels.js";
import type { Entry } from "../parse/entry-joiner.js";
import { findFamilies } from "./families.js";
import { type Kind, requestKindOf } from "./kind.js";
import { KindsOfLevel } from "./kinds-of-level.js";
import type { Learned } from "./learned.js";
import type { Route, Routes } from "./routes.js";
import {
  countEntry,
  exampleSlotOf,
  MAX_EXAMPLES,
  mergeTally,
  openTally,
  type Tally,
} from "./tally.js";

const MAX_EXAMPLE_BYTES = 8_000_000;
const BYTES_PER_EXAMPLE = 300;

/** Finds the tally of each entry of one file. */
export type Sorter = (entry: Entry, route: Route | undefined) => Tally;

/** A tally under its final key. */
export interface SettledTally extends Tally {
  /** The keys that it joins, if it is a family. */
  memberKeys: string[];
}

function worstFirst(left: Tally, right: Tally): number {
  return (
    rankOf(right.level) - rankOf(left.level) ||
    right.count - left.count ||
    Number(left.path > right.path) - Number(left.path < right.path) ||
    left.first.lineNumber - right.first.lineNumber
  );
}

/** Counts entries by file and kind, in bounded memory. */
export class Groups {
  readonly #kindsByLevel = new Map<Level, KindsOfLevel>();
  readonly #tallies = new Map<string, Tally>();
  #exampleBytes = 0;

  constructor(
    private readonly routes: Routes,
    private readonly learned: Learned,
  ) {}

  get hasOverflowed(): boolean {
    return [...this.#kindsByLevel.values()].some((kinds) => kinds.hasOverflowed);
  }

  sorterFor(path: string): Sorter {
    const byKind = new Map<Kind, Tally>();
    const byRoute = new Map<Route, Map<number, Tally>>();

    const ofMessage = (entry: Entry): Tally => {
      const { head, cause, level } = entry;
      const kind = (cause ? undefined : head.kind) ?? this.#kindsOf(level).of(entry);
      let tally = byKind.get(kind);

      if (!cause) {
        head.kind = kind;
      }

      if (!tally) {
        tally = this.#open(kind, path, entry);
        byKind.set(kind, tally);
      }

      return tally;
    };

    const ofRequest = (entry: Entry, route: Route, status: number): Tally => {
      const known = byRoute.get(route)?.get(status);

      if (known) {
        return known;
      }

      const kind = requestKindOf(entry.level, this.routes.settle(route), status);
      const tally = this.#open(kind, path, entry, { route, status });

      byRoute.set(route, (byRoute.get(route) ?? new Map()).set(status, tally));

      return tally;
    };

    return (entry, route) => {
      const { head } = entry;

      return route && head.request && head.message === ""
        ? ofRequest(entry, route, head.request.status)
        : ofMessage(entry);
    };
  }

  count(tally: Tally, entry: Entry): void {
    countEntry(tally, entry);

    const slot = tally.request || entry === tally.first ? MAX_EXAMPLES : exampleSlotOf(tally);

    if (slot < MAX_EXAMPLES && this.#exampleBytes < MAX_EXAMPLE_BYTES) {
      this.#exampleBytes += tally.examples[slot] ? 0 : entry.raw.length + BYTES_PER_EXAMPLE;
      tally.examples[slot] = entry;
    }
  }

  /** Ends the count. Each tally gets its final key, and those that then share one are merged. */
  settle(now: number): SettledTally[] {
    const tallies = [...this.#tallies.values()].filter(({ count }) => count > 0);
    const messages = tallies.filter(({ request }) => !request);
    const families = findFamilies(messages, this.learned, now);
    const settled = new Map<string, SettledTally>();

    for (const tally of tallies) {
      const family = families.get(tally.key);

      Object.assign(tally, this.#settledRequestOf(tally) ?? family);

      const same = settled.get(tally.key + tally.path);

      if (same) {
        mergeTally(same, tally);
      } else {
        settled.set(tally.key + tally.path, { ...tally, memberKeys: family?.memberKeys ?? [] });
      }
    }

    return [...settled.values()].sort(worstFirst);
  }

  #settledRequestOf({ request, level }: Tally): Partial<Tally> | undefined {
    if (!request) {
      return undefined;
    }

    const { status } = request;
    const route = this.routes.settle(request.route);

    return { ...requestKindOf(level, route, status), request: { route, status } };
  }

  #kindsOf(level: Level): KindsOfLevel {
    const kinds = this.#kindsByLevel.get(level) ?? new KindsOfLevel(level);

    this.#kindsByLevel.set(level, kinds);

    return kinds;
  }

  #open(kind: Kind, path: string, entry: Entry, request?: Tally["request"]): Tally {
    const tally = this.#tallies.get(kind.key + path) ?? openTally(kind, path, entry, request);

    this.#tallies.set(kind.key + path, tally);

    return tally;
  }
}
