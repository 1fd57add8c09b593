const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const fractionsOfDollars = new Intl.NumberFormat("en-US", {
  style: "currency",
  currency: "USD",
  maximumFractionDigits: 4,
});
const integers = new Intl.NumberFormat("en-US");
const dayNames = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

/** Making a formatter costs as much as using it a hundred times. */
const clocks = new Map<string, Intl.DateTimeFormat>();

/** Neither an unknown cost nor a tiny one is shown as zero. */
export function usd(amount: number | null): string {
  if (amount === null) {
    return "unknown";
  }

  if (amount > 0 && amount < 0.0001) {
    return "<$0.0001";
  }

  return (amount < 0.01 ? fractionsOfDollars : dollars).format(amount);
}

export function integer(value: number): string {
  return integers.format(value);
}

export function plural(count: number, noun: string): string {
  return `${integer(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

export function duration(ms: number): string {
  if (ms < SECOND_MS) {
    return `${Math.round(ms)} ms`;
  }

  if (ms < MINUTE_MS) {
    return `${(ms / SECOND_MS).toFixed(1)} s`;
  }

  if (ms < HOUR_MS) {
    return `${Math.round(ms / MINUTE_MS)} min`;
  }

  return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}

export function relativeTime(at: string, now: string): string {
  const aheadMs = Date.parse(at) - Date.parse(now);

  if (Math.abs(aheadMs) < MINUTE_MS) {
    return aheadMs > 0 ? "within a minute" : "just now";
  }

  return aheadMs > 0 ? `in ${duration(aheadMs)}` : `${duration(-aheadMs)} ago`;
}

/** As `2027-03-28 07:15:00`, which is how Sweden writes it. */
export function localTime(at: string, timeZone: string): string {
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat("sv-SE", { dateStyle: "short", timeStyle: "medium", timeZone });

  clocks.set(timeZone, clock);

  return clock.format(new Date(at));
}

/** The calendar days that end with today, oldest first, each as `2027-03-28`. */
export function lastDays(count: number, now: string, timeZone: string): string[] {
  const today = Date.parse(localTime(now, timeZone).slice(0, 10));

  return Array.from({ length: count }, (_, index) =>
    new Date(today - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

/** Undefined unless it is given a day such as `2027-03-28`. */
export function dayAfter(day: string): string | undefined {
  const isDay = /^\d{4}-\d\d-\d\d$/.test(day);

  return isDay ? new Date(Date.parse(day) + DAY_MS).toJSON()?.slice(0, 10) : undefined;
}

/** `07:15` today, and `28 Mar 07:15` on any other day. */
export function moment(at: string, now: string, timeZone: string): string {
  const [day = "", time = ""] = localTime(at, timeZone).split(" ");
  const isToday = localTime(now, timeZone).startsWith(day);

  return `${isToday ? "" : `${dayName(day)} `}${time.slice(0, 5)}`;
}

export function dayName(day: string): string {
  return dayNames.format(new Date(day));
}
