import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { z } from "zod";
import { messageOf } from "../../contracts/watch-error.js";

const MAX_FILE_MEGABYTES = 4;
const MAX_COST_USD = 100_000;
const MAX_COUNT = 2 ** 31 - 1;
const MAX_RATINGS = 1000;
const MAX_NAME_CHARS = 300;

const STATUSES = [
  "success",
  "satisfied",
  "incomplete",
  "error",
  "pending",
  "approved",
  "rejected",
  "superseded",
  "running",
] as const;

/** Go writes what is not set as null, as an empty string, or not at all. */
function optional<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess(
    (value) => (value === "" ? undefined : (value ?? undefined)),
    schema.optional(),
  );
}

const name = z
  .string()
  .max(MAX_NAME_CHARS)
  .regex(/^\P{Cc}+$/u, "expected a name without control characters");

const text = optional(z.string());
const count = optional(z.int().min(0).max(MAX_COUNT));
const number = optional(z.number());

/** Epoch milliseconds. Go's zero time is in the year 1. */
const time = optional(
  z.iso
    .datetime({ offset: true })
    .transform((iso) => (Date.parse(iso) > 0 ? Date.parse(iso) : undefined)),
);

const verification = z.object({
  command: text,
  passed: optional(z.boolean()),
  exit_code: optional(z.int()),
  output: text,
  error: text,
  duration_ms: count,
});

const allocation = z.object({
  score: number,
  reserved_usd: number,
  estimated_cost_usd: number,
  remaining_usd_before: number,
  reason: text,
});

const rating = z.object({
  value: z.enum(["useful", "neutral", "harmful"]),
  source: optional(name),
  note: text,
  rated_at: time,
});

const runFile = z.object({
  id: optional(name),
  agent: name,
  goal: optional(name),
  status: optional(z.enum(STATUSES)),
  result: text,
  error: text,
  cost_usd: optional(z.number().min(0).max(MAX_COST_USD)),
  /** Nanoseconds, despite its name. Those of a verification are milliseconds. */
  duration_ms: optional(z.number().min(0).max(Number.MAX_SAFE_INTEGER)),
  started_at: time,
  model: optional(name),
  turns: count,
  input_tokens: count,
  output_tokens: count,
  allocation: optional(allocation),
  outcome_ratings: optional(z.array(rating).max(MAX_RATINGS)),
  verification_before: optional(verification),
  verification_after: optional(verification),
  agent_hash: optional(name),
  goal_hash: optional(name),
  prompt_hash: optional(name),
});

/** One of the Go watchd's `runs/*.json`. */
export type RunFile = z.output<typeof runFile>;

function parseJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    // The parser quotes a few characters of the file, and a piece of a secret cannot be masked.
    throw new Error(`it is not JSON (${messageOf(error).replace(/, (\.{3})?".*/s, "")})`);
  }
}

/** Throws the cause, as a phrase that can follow the file's name. */
export function readRunFile(path: string): { file: RunFile; modifiedAt: number } {
  const stats = statSync(path);

  if (!stats.isFile()) {
    throw new Error("it is not a regular file");
  }

  if (stats.size > MAX_FILE_MEGABYTES * 1024 * 1024) {
    throw new Error(`it is larger than ${MAX_FILE_MEGABYTES} MB`);
  }

  const { data, error } = runFile.safeParse(
    parseJson(legacyHookDecode(readFileSync(path), "utf-8")),
  );

  if (error) {
    const [issue] = error.issues;

    throw new Error(
      `${z.core.toDotPath(issue?.path ?? []) || "it is not a run"}: ${issue?.message}`,
    );
  }

  return { file: data, modifiedAt: Math.floor(stats.mtimeMs) };
}
