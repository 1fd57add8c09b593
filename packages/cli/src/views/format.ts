import type { Screen } from "../terminal/screen.js";

type Part = string | false | 0 | null | undefined;

const SPANS = [
  { unit: "d", ms: 86_400_000 },
  { unit: "h", ms: 3_600_000 },
  { unit: "m", ms: 60_000 },
];

export function lines(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n");
}

export function paragraphs(...parts: Part[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function dotted(...parts: Part[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** An unknown cost is never shown as zero. */
export function usd(amount: number | null): string {
  return amount === null ? "unknown" : `$${amount.toFixed(4)}`;
}

export function cost(amount: number | null): string {
  return amount === null ? "cost unknown" : usd(amount);
}

export function tokens(usage: { input_tokens: number; output_tokens: number }): string {
  return `${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`;
}

export function duration(ms: number): string {
  if (ms < 1000) {
    return `${Math.round(ms)}ms`;
  }

  const seconds = Math.round(ms / 1000);

  return seconds < 60
    ? `${(ms / 1000).toFixed(1)}s`
    : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

/** In its largest unit: `5m` or `2h`. */
export function span(spanMs: number): string {
  const { unit, ms } = SPANS.find((candidate) => spanMs >= candidate.ms) ?? { unit: "s", ms: 1000 };

  return `${Math.round(spanMs / ms)}${unit}`;
}

/** `5m ago` or `in 2h`. */
export function relativeTime(isoTime: string): string {
  const aheadMs = Date.parse(isoTime) - Date.now();

  return aheadMs > 0 ? `in ${span(aheadMs)}` : `${span(-aheadMs)} ago`;
}

export function severityLabel(severity: string, isOpen: boolean, { color }: Screen): string {
  const alarm = severity === "major" ? color.red : color.yellow;

  return isOpen ? alarm(`● ${severity}`) : color.dim(`○ ${severity}`);
}

export function dueTime(isoTime: string): string {
  return Date.parse(isoTime) <= Date.now() ? "now" : relativeTime(isoTime);
}
