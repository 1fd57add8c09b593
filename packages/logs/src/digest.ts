import { evidenceOf, type Group, placeholdersOf, summaryOf } from "./group/describe.js";
import { Groups } from "./group/groups.js";
import type { Learned } from "./group/learned.js";
import { Routes } from "./group/routes.js";
import type { Tally } from "./group/tally.js";
import { MASKED } from "./group/template.js";
import { type Level, rankOf } from "./levels.js";
import { type Bucket, Buckets } from "./measure/buckets.js";
import type { Entry } from "./parse/entry-joiner.js";
import type { LineParser } from "./parse/line-parser.js";
import type { EntryTaker } from "./scan.js";

/** Only the worst groups of a result get their values and evidence, which take time to work out. */
const MAX_DETAILED_GROUPS = 500;

export interface DigestOptions {
  minimumLevel: Level;
  ignore: readonly string[];
  /** Entries after this time are left out. */
  endTime: number;
  measure: boolean | "all";
  /** Told of each entry that is counted. */
  onEntry?(entry: Entry, tally: Tally): void;
}

export interface Summary {
  groups: Group[];
  /** Groups on all pages. */
  total: number;
  /** Entries in the window, of every level. */
  entries: number;
  buckets?: Bucket[];
  /** There were too many kinds of entry, so some are counted in broader groups. */
  has_overflowed: boolean;
}

function holdsAny(text: string, parts: readonly string[]): boolean {
  return parts.length > 0 && parts.some((part) => text.includes(part));
}

/** Makes groups and measurements of the entries of one read. */
export class Digest {
  readonly #routes: Routes;
  readonly #groups: Groups;
  readonly #buckets: Buckets | undefined;
  readonly #ignored: string[];
  readonly #ignoredBytes: string[];
  #entries = 0;

  constructor(
    private readonly parser: LineParser,
    learned: Learned,
    private readonly now: number,
    private readonly options: DigestOptions,
  ) {
    this.#routes = new Routes(learned.itemPlaces, parser.clean);
    this.#groups = new Groups(this.#routes, learned);
    this.#buckets = options.measure ? new Buckets(parser, now) : undefined;

    // An address is written as the owner knows it, and is found under its stand-in.
    this.#ignored = options.ignore.flatMap((text) =>
      parser.clean(text).includes(MASKED) ? [text] : [text, parser.clean(text)],
    );
    this.#ignoredBytes = this.#ignored.map((text) => Buffer.from(text).toString("latin1"));
  }

  readonly takerFor: EntryTaker = (path) => {
    const { minimumLevel, ignore, endTime, onEntry } = this.options;
    const minimumRank = rankOf(minimumLevel);
    const sort = this.#groups.sorterFor(path);

    return (entry) => {
      if (entry.time !== undefined && entry.time > endTime) {
        return;
      }

      this.#entries += entry.count;

      if (rankOf(entry.level) < minimumRank || this.#isIgnored(entry)) {
        return;
      }

      const { request } = entry.head;
      const route = request && this.#routes.of(request);
      const tally = sort(entry, route);

      if (!holdsAny(tally.template, ignore)) {
        this.#groups.count(tally, entry);
        this.#buckets?.add(entry, tally, route);
        onEntry?.(entry, tally);
      }
    };
  };

  /** Ends the read, and describes `limit` groups from `offset` on, worst first. */
  finish(offset: number, limit: number): Summary {
    const { parser, options } = this;
    const tallies = this.#groups.settle(this.now);
    const detailedKeys = new Set<string>();

    const groups = tallies.slice(offset, offset + limit).map((tally) => {
      const isWanted = options.measure !== true || rankOf(tally.level) >= rankOf("warning");
      const isDetailed = isWanted && detailedKeys.add(tally.key).size <= MAX_DETAILED_GROUPS;

      return {
        ...summaryOf(tally, parser),
        ...(isDetailed && placeholdersOf(tally, parser)),
        ...(isDetailed && options.measure && evidenceOf(tally, parser)),
      };
    });

    return {
      groups,
      total: tallies.length,
      entries: this.#entries,
      ...(this.#buckets && { buckets: this.#buckets.finish(this.#routes) }),
      has_overflowed: this.#groups.hasOverflowed,
    };
  }

  /** A match counts only if it survives the mask. Otherwise `ignore` could spell out a secret. */
  #isIgnored({ raw, rawPoint }: Entry): boolean {
    const mayBe = holdsAny(raw, this.#ignoredBytes) || holdsAny(rawPoint, this.#ignoredBytes);

    return mayBe && holdsAny(this.parser.textOf(`${raw}\n${rawPoint}`), this.#ignored);
  }
}
