const MINUTE_MS = 60_000;
const DAY_MINUTES = 24 * 60;
const TIME_STEPS_MINUTES = [1, 2, 5, 15, 30, 60, 120, 180, 360, 720, DAY_MINUTES];
const MAX_TIME_STEPS = 6;
const MAX_VALUE_STEPS = 4;

interface Tick {
  value: number;
  label: string;
}

/** Round values that enclose `min` and `max`. */
export function valueTicks(min: number, max: number, unit = ""): Tick[] {
  const top = max > min ? max : min + 1;
  const leastStep = (top - min) / MAX_VALUE_STEPS;
  const magnitude = 10 ** Math.floor(Math.log10(leastStep));
  const step = magnitude * ([1, 2, 2.5, 5].find((n) => n * magnitude >= leastStep) ?? 10);
  const format = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

  return multiples(step, Math.floor(min / step), Math.ceil(top / step)).map((value) => ({
    value,
    label: `${format.format(value)}${/^\p{L}/u.test(unit) ? " " : ""}${unit}`,
  }));
}

/** Round times of day from `from` to `to`, or dates when they are days apart. */
export function timeTicks(from: number, to: number, timeZone?: string): Tick[] {
  const leastMinutes = (to - from) / MINUTE_MS / MAX_TIME_STEPS;
  const minutes =
    TIME_STEPS_MINUTES.find((step) => step >= leastMinutes) ??
    Math.ceil(leastMinutes / DAY_MINUTES) * DAY_MINUTES;

  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
  const date = new Intl.DateTimeFormat("en-GB", { timeZone, day: "numeric", month: "short" });
  const [hour = 0, minute = 0] = clock.format(from).split(":").map(Number);
  const midnight = from - (from % MINUTE_MS) - (hour * 60 + minute) * MINUTE_MS;
  const step = minutes * MINUTE_MS;

  return multiples(step, Math.ceil((from - midnight) / step), Math.floor((to - midnight) / step))
    .map((sinceMidnight) => midnight + sinceMidnight)
    .map((value) => ({ value, label: (minutes < DAY_MINUTES ? clock : date).format(value) }));
}

function multiples(step: number, first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}
