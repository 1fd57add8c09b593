import { clamp } from "./numbers.js";

/** The four ways in which each sample is looked at. */
export interface Views {
  value: number;
  /** The mean of the last two dozen samples or so. It shows a small shift that lasts. */
  average: number;
  /** How far the value is outside the range of its hour, in widths of that range. */
  excess: number;
  /** The least of the last three excesses. It shows a moderate one that lasts. */
  lasting: number;
}

type Extremes = readonly [low: number, high: number];

/** The lowest and highest that each view has been. */
export type Records = Readonly<Record<keyof Views, Extremes>>;

/** Above, below or neither. */
export type Direction = 1 | -1 | 0;

const HALF_LIFE_HOURS = 60 * 24;

function mapViews(extremesOf: (view: keyof Views) => Extremes): Records {
  return {
    value: extremesOf("value"),
    average: extremesOf("average"),
    excess: extremesOf("excess"),
    lasting: extremesOf("lasting"),
  };
}

export function recordsOf(views: Views): Records {
  return mapViews((view) => [views[view], views[view]]);
}

export function mergeRecords(left: Records | null, right: Records): Records {
  return left
    ? mapViews((view) => [
        Math.min(left[view][0], right[view][0]),
        Math.max(left[view][1], right[view][1]),
      ])
    : right;
}

export function withoutExcesses(records: Records): Records {
  return { ...records, excess: [0, 0], lasting: [0, 0] };
}

/** Draws the records an hour's worth towards the ordinary, so that none stands for ever. */
export function fadeRecords(records: Records, average: number): Records {
  const kept = 0.5 ** (1 / HALF_LIFE_HOURS);

  return mapViews((view) => {
    const [low, high] = records[view];
    const centre = clamp(view === "value" || view === "average" ? average : 0, low, high);

    return [centre + (low - centre) * kept, centre + (high - centre) * kept];
  });
}

function sideOf(value: number, low: number, high: number): Direction {
  return Math.sign(value - clamp(value, low, high)) as Direction;
}

/** For a level: past the record by a share of the distance between the two records. */
function breaksLevel(value: number, [low, high]: Extremes, share: number): Direction {
  const margin = Math.max(share * (high - low), 0.002 * Math.abs(value));

  return sideOf(value, low - margin, high + margin);
}

/** For an excess: a multiple of the record, and no less than `least`. */
function breaksExcess(
  excess: number,
  [low, high]: Extremes,
  times: number,
  least: number,
): Direction {
  return sideOf(excess, Math.min(low * times, -least), Math.max(high * times, least));
}

/** Which way the sample clearly breaks a record. Records of few samples need more beating. */
export function brokenRecord(views: Views, records: Records, count: number): Direction {
  if (views.excess === 0) {
    return 0;
  }

  return (
    breaksLevel(views.value, records.value, Math.max(0.05, 10 / count)) ||
    breaksExcess(views.excess, records.excess, 1.3, 0.75) ||
    breaksExcess(views.lasting, records.lasting, 1.1, 0.25)
  );
}

/** Which way the average has left its records, if this sample takes it further than is expected. */
export function shiftedAverage(views: Views, records: Records, expected: number): Direction {
  const direction = breaksLevel(views.average, records.average, 0.1);
  const isFurther = direction === sideOf(views.value, ...records.average);

  return isFurther && direction !== breaksLevel(expected, records.average, 1) ? direction : 0;
}
