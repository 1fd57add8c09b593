import type { Signal } from "@watch/runtime";

/** What a value is divided by, and what is written after it. */
export interface Scale {
  divisor: number;
  suffix: string;
}

const SUFFIXES: Record<NonNullable<Signal["unit"]>, Record<string, number>> = {
  count: { "": 1 },
  percent: { "%": 1 },
  per_minute: { "/min": 1 },
  ms: { " ms": 1, " s": 1000, " min": 60_000, " h": 3_600_000 },
  seconds: { " s": 1, " min": 60, " h": 3600 },
  bytes: { " B": 1, " KiB": 2 ** 10, " MiB": 2 ** 20, " GiB": 2 ** 30, " TiB": 2 ** 40 },
};

const figures = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** The largest unit that a value fills. */
export function scaleOf(unit: Signal["unit"], value: number): Scale {
  const [suffix, divisor] = Object.entries(SUFFIXES[unit ?? "count"]).findLast(
    ([, size]) => size === 1 || size <= Math.abs(value),
  ) as [string, number];

  return { divisor, suffix };
}

function figure(value: number): string {
  return Math.abs(value) >= 1000
    ? Math.round(value).toLocaleString("en-US")
    : figures.format(Number(value.toFixed(3)));
}

export function valueInWords({ name, unit, value }: Signal): string {
  if (name.endsWith(":up")) {
    return value > 0 ? "Up" : "Down";
  }

  const { divisor, suffix } = scaleOf(unit, value);

  return figure(value / divisor) + suffix;
}

export function rangeInWords({ name, unit, low, high }: Signal): string {
  if (name.endsWith(":up")) {
    return "";
  }

  if (low === null || high === null) {
    return "learning what is usual";
  }

  const { divisor, suffix } = scaleOf(unit, high);

  return `usually ${[...new Set([low, high].map((end) => figure(end / divisor)))].join("–")}${suffix}`;
}
