import { HOUR_MS, median, requireNumber, type Sample } from "./numbers.js";

export interface Forecast {
  /** When the limit is reached, in epoch milliseconds. */
  fullAt: number;
  /** The growth, in the samples' own unit. */
  perHour: number;
}

const MIN_SAMPLES = 6;
const MAX_SAMPLES = 200;

/** The Theil–Sen slope: the median over all pairs, which a jump or an outlier hardly moves. */
function growthPerHour(samples: readonly Sample[]): number {
  const slopes = samples.flatMap((from, index) =>
    samples
      .slice(index + 1)
      .filter((to) => to.at > from.at)
      .map((to) => ((to.value - from.value) * HOUR_MS) / (to.at - from.at)),
  );

  return median(slopes);
}

/**
 * When a growing number reaches a limit at its present pace. It gives nothing unless the growth is
 * steady: one jump, or a climb that has levelled off, is no forecast.
 */
export function forecastFull(samples: readonly Sample[], limit: number): Forecast | undefined {
  requireNumber("limit", limit);

  for (const { at, value } of samples) {
    requireNumber("at", at);
    requireNumber("value", value);
  }

  const stride = Math.ceil(samples.length / MAX_SAMPLES);
  const kept = samples
    .toSorted((left, right) => left.at - right.at)
    .filter((_, index) => (samples.length - 1 - index) % stride === 0);
  const last = kept.at(-1);

  if (!last || kept.length < MIN_SAMPLES) {
    return undefined;
  }

  const perHour = growthPerHour(kept);
  const third = Math.max(3, Math.ceil(kept.length / 3));
  const middle = Math.floor((kept.length - third) / 2);
  const parts = [kept.slice(0, third), kept.slice(middle, middle + third), kept.slice(-third)];

  if (!(perHour > 0 && parts.every((part) => growthPerHour(part) >= 0.55 * perHour))) {
    return undefined;
  }

  return { fullAt: last.at + (Math.max(0, limit - last.value) / perHour) * HOUR_MS, perHour };
}
