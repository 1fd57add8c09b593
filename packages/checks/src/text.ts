import { DAY_MS, HOUR_MS, MINUTE_MS } from "./time.js";

const MAX_QUOTED_CHARS = 200;

export function shorten(text: string, maxChars: number): string {
  return text.length <= maxChars
    ? text
    : `${text.slice(0, maxChars - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** Text from outside, as markdown that shows it and does nothing else. */
export function quoted(text: string): string {
  return `\`${shorten(text.replace(/[\s`]+/g, " ").trim(), MAX_QUOTED_CHARS)}\``;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function listed(items: readonly string[], maxItems: number): string {
  const shown = items.slice(0, maxItems).join(", ");

  return items.length > maxItems ? `${shown} and ${items.length - maxItems} more` : shown;
}

/** An error's message, less the advice for a model that capabilities end theirs with. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) {
    return String(error);
  }

  return "reason" in error && typeof error.reason === "string" ? error.reason : error.message;
}

/** `850 ms`, `24.3 s`, `12 min`, `3.5 h`, `4 days`. */
export function describeDuration(ms: number): string {
  const units = [
    { from: 2 * DAY_MS, size: DAY_MS, name: "days", digits: 0 },
    { from: 2 * HOUR_MS, size: HOUR_MS, name: "h", digits: 1 },
    { from: 2 * MINUTE_MS, size: MINUTE_MS, name: "min", digits: 0 },
    { from: 1000, size: 1000, name: "s", digits: 1 },
  ];
  const { size = 1, name = "ms", digits = 0 } = units.find(({ from }) => ms >= from) ?? {};

  return `${Number((ms / size).toFixed(digits))} ${name}`;
}
