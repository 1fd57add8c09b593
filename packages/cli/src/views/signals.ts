import type { Signal, SignalHistory } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { renderTable } from "../terminal/table.js";
import { dotted, lines, paragraphs, relativeTime } from "./format.js";

export const SPARKLINE_POINTS = 24;

const STALE_MS = 3_600_000;
const BARS = "▁▂▃▄▅▆▇█";
const SUFFIXES = {
  count: "",
  percent: "%",
  ms: " ms",
  seconds: " s",
  bytes: " MB",
  per_minute: "/min",
};

function amount(value: number, unit: Signal["unit"]): string {
  const scaled = unit === "bytes" ? value / 1024 ** 2 : value;
  const short = Math.abs(scaled) >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3));

  return short.toLocaleString("en-US", { maximumFractionDigits: 4 });
}

function withUnit(value: number, unit: Signal["unit"]): string {
  return amount(value, unit) + (unit ? SUFFIXES[unit] : "");
}

function usualOf({ low, high }: Pick<Signal, "low" | "high">, unit: Signal["unit"]): string {
  if (low === null || high === null) {
    return "learning";
  }

  const isFlat = amount(low, unit) === amount(high, unit);

  return isFlat ? withUnit(high, unit) : `${amount(low, unit)} to ${withUnit(high, unit)}`;
}

function sparkline({ points }: SignalHistory): string {
  const values = points.map(({ value }) => value);
  const low = Math.min(0, ...values);
  const span = Math.max(...values) - low || 1;

  return values
    .map((value) => BARS[Math.round(((value - low) / span) * (BARS.length - 1))])
    .join("");
}

function nowOf({ value, unit, unusual }: Signal, { color }: Screen): string {
  return unusual ? color.yellow(`! ${withUnit(value, unit)}`) : withUnit(value, unit);
}

/** A log line's series is named for its key, which means nothing by itself. */
function nameOf({ name, label }: Signal): string {
  return name.startsWith("log:") ? `${name} ${label}` : name;
}

export function describeSignals(signals: readonly SignalHistory[], screen: Screen): string {
  const hasManyHosts = new Set(signals.map(({ host }) => host)).size > 1;
  const hasManyAgents = new Set(signals.map(({ agent }) => agent)).size > 1;

  const rows = signals.map((signal) => [
    nowOf(signal, screen),
    usualOf(signal, signal.unit),
    sparkline(signal),
    dotted(
      nameOf(signal),
      hasManyAgents && signal.agent,
      hasManyHosts && signal.host,
      Date.now() - Date.parse(signal.at) > STALE_MS && relativeTime(signal.at),
    ),
  ]);

  return paragraphs(
    renderTable({ head: ["NOW", "USUAL", "HISTORY", "SERIES"], rows, alignRight: ["NOW"] }, screen),
    screen.color.dim("! marks what is unusual. `watchd signals NAME` shows one in detail."),
  );
}

export function describeHistory(signal: SignalHistory, screen: Screen): string {
  const { name, label, unit, agent, host, at, points } = signal;
  const rows = points.map((point) => [
    new Date(point.at).toLocaleString("sv-SE").slice(0, 16),
    withUnit(point.value, unit),
    usualOf(point, unit),
  ]);

  return paragraphs(
    lines(
      `${label}: ${nowOf(signal, screen)}, ${signal.low === null ? "still" : "usually"} ${usualOf(signal, unit)}`,
      screen.color.dim(dotted(name !== label && name, agent, host, relativeTime(at))),
      sparkline(signal),
    ),
    rows.length > 0 &&
      renderTable({ head: ["TIME", "MEAN", "USUAL"], rows, alignRight: ["MEAN"] }, screen),
  );
}
