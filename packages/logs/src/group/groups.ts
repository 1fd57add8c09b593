import { type Level, rankOf } from "../levels.js";
import type { Entry } from "../parse/entry-joiner.js";
import type { Line } from "../parse/line.js";
import type { LineParser } from "../parse/line-parser.js";
import { broaderKindOf, catchAllKindOf, type Kind, kindOf, outlineOf } from "./kind.js";
import { clip, sampleOf } from "./sample.js";

/** For each level apart, so that a flood of chatter cannot crowd out an error. */
const MAX_EXACT_GROUPS = 5000;
const MAX_BROAD_GROUPS = 1000;

const MAX_TEMPLATE_CHARS = 160;
const MAX_REMEMBERED_CHARS = 2_000_000;

interface Tally extends Kind {
  path: string;
  level: Level;
  count: number;
  firstLine: number;
  lastLine: number;
  firstAt: number;
  lastAt: number;
  sample: string;
}

export interface Group extends Kind {
  path: string;
  level: Level;
  count: number;
  first_line: number;
  last_line: number;
  first_at?: string;
  last_at?: string;
  sample: string;
}

function worstFirst(left: Tally, right: Tally): number {
  return (
    rankOf(right.level) - rankOf(left.level) ||
    right.count - left.count ||
    Number(left.path > right.path) - Number(left.path < right.path) ||
    left.firstLine - right.firstLine
  );
}

function toGroup({ firstLine, lastLine, firstAt, lastAt, sample, ...rest }: Tally): Group {
  const times = Number.isFinite(firstAt) && {
    first_at: new Date(firstAt).toISOString(),
    last_at: new Date(lastAt).toISOString(),
  };

  return { ...rest, first_line: firstLine, last_line: lastLine, ...times, sample };
}

/** Counts entries by file and kind, in bounded memory. */
export class Groups {
  /** Some entries were counted in broader groups, because there were too many kinds. */
  hasOverflowed = false;

  readonly #byLevel = new Map<Level, Map<string, Tally>>();

  constructor(private readonly parser: LineParser) {}

  /** Gives the function that takes each entry of one file, in order. */
  counterFor(path: string): (entry: Entry) => void {
    const byHead = new WeakMap<Line, Tally>();
    const byOutline = new Map<string, Tally>();
    let rememberedChars = 0;

    const lookUp = (entry: Entry): Tally => {
      const outline = outlineOf(entry);
      const known = byOutline.get(outline);
      const tally = known ?? this.#tallyFor(path, entry);

      rememberedChars += known ? 0 : outline.length;
      byOutline.set(outline, tally);

      if (rememberedChars > MAX_REMEMBERED_CHARS) {
        byOutline.clear();
        rememberedChars = 0;
      }

      if (!entry.cause) {
        byHead.set(entry.head, tally);
      }

      return tally;
    };

    return (entry) => {
      const tally = (entry.cause ? undefined : byHead.get(entry.head)) ?? lookUp(entry);

      tally.count += 1;
      tally.lastLine = entry.lineNumber;

      if (entry.time !== undefined) {
        tally.firstAt = Math.min(tally.firstAt, entry.time);
        tally.lastAt = Math.max(tally.lastAt, entry.time);
      }
    };
  }

  sorted(): Group[] {
    const tallies = [...this.#byLevel.values()].flatMap((ofLevel) => [...ofLevel.values()]);

    return tallies.sort(worstFirst).map(toGroup);
  }

  #tallyFor(path: string, entry: Entry): Tally {
    const { lineNumber } = entry;
    const { level } = entry.head;
    const tallies = this.#byLevel.get(level) ?? new Map<string, Tally>();
    const hasRoom = ({ key }: Kind, limit: number): boolean =>
      tallies.size < limit || tallies.has(key + path);

    let kind = kindOf(entry);

    if (!hasRoom(kind, MAX_EXACT_GROUPS)) {
      const broader = broaderKindOf(level, kind);

      kind = hasRoom(broader, MAX_EXACT_GROUPS + MAX_BROAD_GROUPS)
        ? broader
        : catchAllKindOf(level);
      this.hasOverflowed = true;
    }

    const tally = tallies.get(kind.key + path) ?? {
      key: kind.key,
      path,
      template: clip(kind.template, MAX_TEMPLATE_CHARS),
      level,
      count: 0,
      firstLine: lineNumber,
      lastLine: lineNumber,
      firstAt: Number.POSITIVE_INFINITY,
      lastAt: Number.NEGATIVE_INFINITY,
      sample: sampleOf(entry, this.parser),
    };

    this.#byLevel.set(level, tallies.set(kind.key + path, tally));

    return tally;
  }
}
