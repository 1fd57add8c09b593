import { z } from "zod";
import { parseDuration } from "../duration.js";
import { didYouMean, quote } from "../input/suggest.js";
import { noted } from "./shapes.js";

interface ScalarOptions {
  /** Words to suggest. */
  choices?: readonly string[];
  /** Keeps a wrong value out of the message. */
  isSecret?: boolean;
}

/** A value read from its text, so that a file, a variable and a flag all mean the same. */
export function scalar<Value>(
  expected: string,
  parse: (text: string) => Value | undefined,
  { choices = [], isSecret = false }: ScalarOptions = {},
) {
  const schema = z.unknown().transform((input, context): Value => {
    const text = typeof input === "object" || input === undefined ? "" : String(input).trim();
    const value = text === "" ? undefined : parse(text);

    if (value === undefined) {
      const given = text === "" || isSecret ? "" : `, not ${quote(text)}`;
      const quoting = Array.isArray(input) ? ' Put it in "quotes" if it starts with [.' : "";

      context.addIssue(`expected ${expected}${given}.${didYouMean(text, choices)}${quoting}`);

      return z.NEVER;
    }

    return value;
  });

  return noted(schema, { isText: true });
}

export function matching(expected: string, pattern: RegExp, options?: ScalarOptions) {
  return scalar(expected, (text) => (pattern.test(text) ? text : undefined), options);
}

export const text = scalar("text", (value) => value);

export const token = matching("a key or token, with no spaces", /^[!-~]+$/, { isSecret: true });

export function url(expected: string, protocol: RegExp) {
  const parse = (value: string): string | undefined =>
    URL.canParse(value) && protocol.test(new URL(value).protocol) ? value : undefined;

  return scalar(expected, parse, { isSecret: true });
}

export const webUrl = url("a URL that starts with http:// or https://", /^https?:$/);

const FLAGS = new Map([
  ...["true", "yes", "y", "on", "1"].map((word) => [word, true] as const),
  ...["false", "no", "n", "off", "0"].map((word) => [word, false] as const),
]);

export const flag = scalar("true or false", (value) => FLAGS.get(value.toLowerCase()), {
  choices: ["true", "false"],
});

export function oneOf<const Word extends string>(
  choices: readonly Word[],
  synonyms: Record<string, Word> = {},
) {
  const words = new Map([
    ...choices.map((word) => [word.toLowerCase(), word] as const),
    ...Object.entries(synonyms),
  ]);

  const expected = `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`;

  return scalar(expected, (value) => words.get(value.toLowerCase()), { choices });
}

/** A comma is refused: `1,000` is a thousand to some and one to others. */
function parseNumber(value: string): number | undefined {
  const digits = value.replace(/(?<=\d)_(?=\d)/g, "");
  const isDecimal = /^\+?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i.test(digits);

  return isDecimal && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

function within(value: number | undefined, min: number, max: number): number | undefined {
  return value !== undefined && value >= min && value <= max ? value : undefined;
}

export function number(min: number, max: number) {
  return scalar(`a number from ${min} to ${max}`, (value) => within(parseNumber(value), min, max));
}

export function count(min: number, max = 2 ** 31 - 1) {
  return scalar(`a whole number from ${min} to ${max}`, (value) => {
    const parsed = parseNumber(value);

    return Number.isInteger(parsed) ? within(parsed, min, max) : undefined;
  });
}

const MAX_USD = 1_000_000;

function parseUsd(value: string): number | undefined {
  return within(parseNumber(value.replace(/^(\$|US\$|USD)|(\$|USD)$/i, "").trim()), 0, MAX_USD);
}

export const usd = scalar("US dollars, such as 0.10", parseUsd);

export const usdAboveZero = scalar(
  "US dollars above 0, such as 0.10",
  (value) => parseUsd(value) || undefined,
);

/** In milliseconds. The bounds are durations too. */
export function duration(min: string, max: string) {
  const [minMs = 0, maxMs = 0] = [min, max].map(parseDuration);

  return scalar(`a duration from ${min} to ${max}, such as 90s or 1h30m`, (value) =>
    within(parseDuration(value), minMs, maxMs),
  );
}

export const timezone = scalar("a time zone such as Europe/Lisbon", (value) => {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: value }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
});

function parseTime(value: string): { hour: number; minute: number } | undefined {
  const match = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(value);

  return match ? { hour: Number(match[1]), minute: Number(match[2]) } : undefined;
}

export const timeOfDay = scalar("a time from 00:00 to 23:59", parseTime);

export const timeRange = scalar("two different times, such as 22:00-07:00", (value) => {
  const [from, to, ...rest] = value.split(/\s*(?:[-–—]|to)\s*/).map((time) => {
    const parsed = parseTime(time.replace("24:00", "00:00"));

    return parsed && parsed.hour * 60 + parsed.minute;
  });
  const isRange = from !== undefined && to !== undefined && from !== to && rest.length === 0;

  return isRange ? { fromMinute: from, toMinute: to } : undefined;
});
