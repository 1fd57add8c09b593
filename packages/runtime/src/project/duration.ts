import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../util/clock.js";

/** Largest first. A lone capital M is left out: it could mean months. */
const UNITS = [
  { symbol: "w", ms: 7 * DAY_MS, spelling: /^(w|weeks?)$/i },
  { symbol: "d", ms: DAY_MS, spelling: /^(d|days?)$/i },
  { symbol: "h", ms: HOUR_MS, spelling: /^(h|hrs?|hours?)$/i },
  { symbol: "m", ms: MINUTE_MS, spelling: /^(?!M$)[mM](ins?|inutes?)?$/ },
  { symbol: "s", ms: SECOND_MS, spelling: /^(s|secs?|seconds?)$/i },
  { symbol: "ms", ms: 1, spelling: /^ms$/i },
];

const PART = /(\d+(?:\.\d+)?)\s*([a-z]+)\s*/giy;

/** Milliseconds of `30s`, `1h30m` or `2 days`. A number with no unit is no duration, except 0. */
export function parseDuration(text: string): number | undefined {
  const trimmed = text.trim();

  if (trimmed === "0") {
    return 0;
  }

  let totalMs = 0;
  let charsRead = 0;

  for (const [part, amount, word = ""] of trimmed.matchAll(PART)) {
    const unit = UNITS.find(({ spelling }) => spelling.test(word));

    if (!unit) {
      return undefined;
    }

    totalMs += Math.round(Number(amount) * unit.ms);
    charsRead += part.length;
  }

  const isWhole = charsRead > 0 && charsRead === trimmed.length;

  return isWhole && Number.isSafeInteger(totalMs) ? totalMs : undefined;
}

/** The two largest units, as `parseDuration` reads them: `1h30m`, `14d`, `250ms`. */
export function formatDuration(ms: number): string {
  const units = UNITS.filter(({ symbol }) => symbol !== "w");
  const wholeMs = Math.round(ms);
  const largest = units.findIndex((unit) => wholeMs >= unit.ms);
  const [first, second] = largest < 0 ? [] : units.slice(largest);

  if (!first) {
    return "0s";
  }

  const rest = second && Math.floor((wholeMs % first.ms) / second.ms);

  return `${Math.floor(wholeMs / first.ms)}${first.symbol}${rest ? rest + second.symbol : ""}`;
}
