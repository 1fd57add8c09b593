export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export interface Sample {
  /** Epoch milliseconds. */
  at: number;
  value: number;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;

  return (
    ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2
  );
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** Beyond this, a difference of two values could overflow. */
const MAX_MAGNITUDE = 1e100;

export function requireNumber(name: string, value: number): void {
  if (typeof value !== "number" || !(Math.abs(value) <= MAX_MAGNITUDE)) {
    throw new RangeError(`${name} must be a finite number within ±1e100, not ${String(value)}.`);
  }
}

/** A copy of saved state, so that the caller's object is never changed. */
export function restore<State extends { format: 1 }>(
  what: string,
  saved: unknown,
  empty: State,
): State {
  if (saved === undefined || saved === null) {
    return empty;
  }

  const state = saved as State;
  const isWhole = Object.keys(empty).every((field) => state[field as keyof State] !== undefined);

  if (state.format !== 1 || !isWhole) {
    throw new TypeError(`This is not a saved ${what}. Pass what JSON.parse gave for one.`);
  }

  return { ...state };
}
