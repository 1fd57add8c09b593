import { compareText } from "../../paths.js";
import { type Level, rankOf } from "../levels.js";
import type { Entry } from "../parse/entry-joiner.js";
import { broaderKindOf, catchAllKindOf, type Kind, kindOf, tellingSourceOf } from "./kind.js";
import { ShapeCache } from "./shape-cache.js";

/** For each level apart, so that a flood of chatter cannot crowd out an error. */
const MAX_EXACT_GROUPS = 5000;
const MAX_BROAD_GROUPS = 1000;

const MAX_TEMPLATE_CHARS = 160;
const MAX_SAMPLE_CHARS = 400;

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

/** Also copies the text: a slice would keep its whole block of the file in memory. */
function clip(text: string, maxChars: number): string {
  const clipped = text.length > maxChars ? `${text.slice(0, maxChars - 1)}…` : text;

  return Buffer.from(clipped).toString();
}

/** The start of the entry, and what it says or what caused it, however far down that is. */
function sampleOf({ text, message, cause }: Entry): string {
  const start = clip(text, MAX_SAMPLE_CHARS);
  const point = cause || message;

  if (text.length <= MAX_SAMPLE_CHARS || start.includes(point.slice(0, MAX_SAMPLE_CHARS / 4))) {
    return start;
  }

  return `${clip(text, MAX_SAMPLE_CHARS * 0.6 - 1)}\n${clip(point, MAX_SAMPLE_CHARS * 0.4)}`;
}

function worstFirst(left: Tally, right: Tally): number {
  return (
    rankOf(right.level) - rankOf(left.level) ||
    right.count - left.count ||
    compareText(left.path, right.path) ||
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

  /** Gives the function that takes each entry of one file, in order. */
  counterFor(path: string): (entry: Entry) => void {
    const shapes = new ShapeCache<Tally>();

    return (entry) => {
      shapes
        .reset(rankOf(entry.level))
        .add(tellingSourceOf(entry))
        .add(entry.message)
        .add(entry.cause);

      const tally = shapes.get() ?? shapes.set(this.#tallyFor(path, entry));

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
    const { level, lineNumber } = entry;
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
      sample: sampleOf(entry),
    };

    this.#byLevel.set(level, tallies.set(kind.key + path, tally));

    return tally;
  }
}
