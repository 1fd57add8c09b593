import {
  clamp,
  DAY_MS,
  HOUR_MS,
  MINUTE_MS,
  median,
  requireNumber,
  restore,
  type Sample,
} from "./numbers.js";
import {
  brokenRecord,
  type Direction,
  fadeRecords,
  mergeRecords,
  type Records,
  recordsOf,
  shiftedAverage,
  type Views,
  withoutExcesses,
} from "./records.js";
import {
  HOURS_PER_WEEK,
  type HourSummary,
  padded,
  spanOf,
  summedUp,
  type Usual,
  usualOnEarlierDays,
  type Week,
  withHour,
} from "./week.js";

export interface Judgement extends Usual {
  unusual: boolean;
  /** When the present stretch of unusual samples began. */
  since?: number;
}

export interface Baseline {
  /** Judges a sample against the past, then learns from it. One from the past is only judged. */
  observe(sample: Sample): Judgement;
  /** What is usual at a time. It learns nothing. */
  usual(at: number): Usual;
  /** Calls the present unusual stretch a fault, so that the same again will be unusual too. */
  markFault(): void;
  toJSON(): SavedBaseline;
}

/** Its `week` is most of its size and changes once an hour, so a store may keep that apart. */
export interface SavedBaseline {
  week: string;
}

interface Known {
  hour: number;
  usual: Usual | null;
  span: number;
}

/** Fields are replaced and never changed in place, so a shallow copy is a snapshot. */
interface State {
  format: 1;
  count: number;
  /** Whether every value has been a whole number. */
  isWhole: boolean;
  average: number;
  /** A `Week` as JSON, which is parsed only when the hour changes. */
  week: string;
  /** What the week says of the hour that is open. */
  known: Known | null;
  /** The hour that is being summed up, counted from the epoch. */
  open: { hour: number; count: number; summary: HourSummary } | null;
  /** All samples that were not unusual. It stands in for an hour that no earlier day saw. */
  calm: HourSummary | null;
  /** The last three samples. */
  recent: readonly (Sample & { excess: number })[];
  /** The best basis so far, as an index of `BASES`. */
  rank: number;
  records: Records | null;
  /** Records that count only once their hour, or their unusual stretch, is over. */
  pending: Records | null;
  stretch: { since: number; direction: Direction; isFault: boolean } | null;
}

const BASES = ["none", "recent", "hour", "weekday"];
const WARM_UP_SAMPLES = 5;
const AVERAGED_SAMPLES = 24;
const LONG_STRETCH_MS = DAY_MS;
const SMOOTHING_MS = 14 * MINUTE_MS;

/** A whole number this little above its range is chance: a count of 2 where 0 is usual. */
const SMALL_COUNT = 2;

const EMPTY: State = {
  format: 1,
  count: 0,
  isWhole: true,
  average: 0,
  week: JSON.stringify(Array(HOURS_PER_WEEK).fill(0)),
  known: null,
  open: null,
  calm: null,
  recent: [],
  rank: 0,
  records: null,
  pending: null,
  stretch: null,
};

/** The one that is nearest to zero, or zero if they disagree in sign. */
function leastOf(excesses: readonly number[]): number {
  return clamp(0, Math.min(...excesses), Math.max(...excesses));
}

class RecordBaseline implements Baseline {
  readonly #state: State;
  #week: Week | undefined;
  #isWeekChanged = false;

  constructor(saved: unknown) {
    this.#state = restore("baseline", saved, { ...EMPTY });
  }

  observe({ at, value }: Sample): Judgement {
    requireNumber("at", at);
    requireNumber("value", value);

    const state = this.#state;

    const lateMs = (state.recent.at(-1)?.at ?? at) - at;

    // A sample that is more than a week late comes from a clock that has been put right.
    if (lateMs > 7 * DAY_MS) {
      state.recent = [];
    } else if (lateMs > 0) {
      return this.#judgeOnly({ at, value });
    }

    this.#advanceTo(Math.floor(at / HOUR_MS));
    state.known = this.#knownAt(at);

    const usual = this.usual(at);

    this.#rankUpTo(BASES.indexOf(usual.basis));

    const views = this.#viewsOf({ at, value }, usual);
    const direction = usual.basis === "none" ? 0 : this.#directionOf(views, usual);

    this.#learn({ at, value }, views, direction, usual);

    return usual.basis === "none"
      ? { low: value, high: value, expected: value, quietest: value, basis: "none", unusual: false }
      : {
          ...usual,
          unusual: direction !== 0,
          ...(state.stretch && { since: state.stretch.since }),
        };
  }

  usual(at: number): Usual {
    requireNumber("at", at);

    const { calm, count } = this.#state;
    const [low, mean, high] = calm ?? [0, 0, 0];
    const recent: Usual = { low, high, expected: mean, quietest: mean, basis: "recent" };
    const usual = this.#knownAt(at).usual ?? recent;

    return count < WARM_UP_SAMPLES ? { ...usual, basis: "none" } : padded(usual);
  }

  markFault(): void {
    this.#state.stretch &&= { ...this.#state.stretch, isFault: true };
  }

  toJSON(): SavedBaseline {
    if (this.#isWeekChanged) {
      this.#state.week = JSON.stringify(this.#week);
      this.#isWeekChanged = false;
    }

    return { ...this.#state };
  }

  #parsedWeek(): Week {
    this.#week ??= JSON.parse(this.#state.week) as Week;

    return this.#week;
  }

  #knownAt(at: number): Known {
    const { known } = this.#state;
    const hour = Math.floor(at / HOUR_MS);

    if (known?.hour === hour) {
      return known;
    }

    const week = this.#parsedWeek();

    return { hour, usual: usualOnEarlierDays(week, hour) ?? null, span: spanOf(week) };
  }

  #judgeOnly(sample: Sample): Judgement {
    const usual = this.usual(sample.at);
    const views = { ...this.#viewsOf(sample, usual), lasting: 0 };
    const { records, count } = this.#state;

    return {
      ...usual,
      unusual: usual.basis !== "none" && !!records && brokenRecord(views, records, count) !== 0,
    };
  }

  #advanceTo(hour: number): void {
    const state = this.#state;

    if (!state.open || state.open.hour === hour) {
      return;
    }

    this.#week = withHour(this.#parsedWeek(), state.open.hour, state.open.summary);
    this.#isWeekChanged = true;
    state.open = null;

    if (!state.stretch) {
      this.#commitRecords();
      state.records &&= fadeRecords(state.records, state.average);
    }
  }

  /** Excesses over a cruder range were mostly the daily cycle, and say nothing of this one. */
  #rankUpTo(rank: number): void {
    const state = this.#state;

    if (rank > state.rank) {
      state.rank = rank;
      state.records &&= withoutExcesses(state.records);
      state.pending &&= withoutExcesses(state.pending);
    }
  }

  #viewsOf({ at, value }: Sample, { low, high, basis }: Usual): Views {
    const { average, count, recent } = this.#state;
    const magnitude = Math.max(Math.abs(low), Math.abs(high), Math.abs(value) / 1000);
    const width = (high - low) / 1.5 + 0.1 * this.#knownAt(at).span + 0.02 * magnitude;
    const excess = basis === "none" ? 0 : (value - clamp(value, low, high)) / (width || 1);

    return {
      value,
      average: average + (value - average) / Math.min(count + 1, AVERAGED_SAMPLES),
      excess,
      lasting: leastOf([excess, ...recent.slice(-2).map((earlier) => earlier.excess)]),
    };
  }

  #directionOf(views: Views, { high, expected }: Usual): Direction {
    const { records, stretch, count, isWhole, recent } = this.#state;
    const { value, excess } = views;

    // A stretch goes on for as long as the value stays out of its range, and ends when it returns.
    if (stretch && stretch.direction * excess > 0) {
      return stretch.direction;
    }

    const isBack = stretch && excess === 0 && recent.at(-1)?.excess !== 0;
    const isChance =
      isWhole && Number.isInteger(value) && value > high && value <= high + SMALL_COUNT;

    if (!records || isBack || isChance) {
      return 0;
    }

    const isAverageKnown = count >= 6 * AVERAGED_SAMPLES;

    return (
      brokenRecord(views, records, count) ||
      (isAverageKnown ? shiftedAverage(views, records, expected) : 0)
    );
  }

  #learn(sample: Sample, views: Views, direction: Direction, usual: Usual): void {
    const state = this.#state;
    const { stretch } = state;

    state.count += 1;
    state.isWhole &&= Number.isInteger(sample.value);
    state.average = views.average;
    state.recent = [...state.recent.slice(-2), { ...sample, excess: views.excess }];
    state.pending = mergeRecords(state.pending, recordsOf(views));

    // A change that lasts is learnt by the hours' ranges, and must not blunt them as well.
    if (
      BASES.indexOf(usual.basis) < state.rank ||
      sample.at - (stretch?.since ?? sample.at) > LONG_STRETCH_MS
    ) {
      state.pending = withoutExcesses(state.pending);
    }

    state.stretch = direction ? { since: sample.at, isFault: false, ...stretch, direction } : null;

    if (stretch?.isFault && !direction) {
      state.pending = null;
      state.average = usual.expected;
    } else if (!direction && (stretch || usual.basis === "none")) {
      this.#commitRecords();
    }

    this.#addToHour(sample, usual);
  }

  #commitRecords(): void {
    const state = this.#state;

    state.records = state.pending ? mergeRecords(state.records, state.pending) : state.records;
    state.pending = null;
  }

  /** The hour's low and high follow a short median, so that one spike does not stretch them. */
  #addToHour({ at, value }: Sample, usual: Usual): void {
    const state = this.#state;
    const near = state.recent.filter((sample) => at - sample.at < SMOOTHING_MS);
    const level = median(near.map((sample) => sample.value));

    const count = (state.open?.count ?? 0) + 1;
    const summary = summedUp(state.open?.summary, count, value, level);
    const isOdd =
      state.open?.summary[3] || (state.stretch && (level < usual.low || level > usual.high));

    if (!state.stretch) {
      state.calm = summedUp(state.calm, Math.min(state.count, AVERAGED_SAMPLES), value, value);
    }

    state.open = {
      hour: Math.floor(at / HOUR_MS),
      count,
      summary: isOdd ? [...summary, 1] : summary,
    };
  }
}

/** `saved` is what `JSON.parse(JSON.stringify(baseline))` gave. */
export function createBaseline(saved?: unknown): Baseline {
  return new RecordBaseline(saved);
}
