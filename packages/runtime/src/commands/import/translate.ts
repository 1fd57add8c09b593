import { basename } from "node:path";
import { NO_USAGE } from "@watch/engine";
import type { NewRun, Tables } from "@watch/store";
import type { Allocation, RunDetails, RunStatus, Verification } from "../../contracts/run.js";
import type { StoreContext } from "../../state/context.js";
import { NO_DETAILS } from "../../state/run-record.js";
import { dayOf, instantOf } from "../../util/calendar.js";
import { DAY_MS } from "../../util/clock.js";
import { maskDeeply } from "../../util/masking.js";
import { toNanoUsd } from "../../util/money.js";
import { isoTime } from "../../util/text.js";
import { type RunFile, readRunFile } from "./run-file.js";

const NANOSECONDS_PER_MS = 1e6;

const NO_PLAN =
  "It was pending when imported, and has no recorded calls to approve. Run the agent again.";

/** A run of the Go watchd, as rows of the store. */
export interface ImportedRun {
  run: NewRun;
  /** The file has only a total, which is booked as one call at the run's start. */
  spend: Parameters<Tables["spend"]["put"]>[0] | undefined;
  ratings: Parameters<Tables["ratings"]["append"]>[0][];
}

/** Ids end in the local time at which the run started. */
function timeInId(id: string, timezone: string): number | undefined {
  const [, day, hour, minute, second] = /_(\d{4}-\d\d-\d\d)_(\d\d)(\d\d)(\d\d)/.exec(id) ?? [];
  const wallTime = Date.parse(`${day}T${hour}:${minute}:${second}Z`);

  return wallTime > 0 ? instantOf(wallTime, timezone) : undefined;
}

/** Nothing that is imported is left waiting. */
function endingOf({ status, error }: RunFile): { status: RunStatus; error: string | null } {
  if (status === "pending") {
    return { status: "expired", error: NO_PLAN };
  }

  return {
    status: status === "running" ? "interrupted" : (status ?? (error ? "error" : "success")),
    error: error ?? null,
  };
}

function toVerification(given: RunFile["verification_before"]): Verification | null {
  if (!given) {
    return null;
  }

  const {
    command = "",
    passed = false,
    exit_code = 0,
    output = "",
    duration_ms = 0,
    error,
  } = given;

  // Go gives -1 for a command that did not exit by itself.
  return {
    command,
    passed,
    exit_code: exit_code < 0 ? null : exit_code,
    output,
    duration_ms,
    error,
  };
}

function toAllocation(given: RunFile["allocation"]): Allocation | null {
  if (!given) {
    return null;
  }

  return {
    admitted: true,
    score: given.score ?? null,
    reason: given.reason ?? "",
    reserved_usd: given.reserved_usd ?? 0,
    estimated_cost_usd: given.estimated_cost_usd ?? null,
    remaining_usd_before: given.remaining_usd_before ?? null,
  };
}

function importedDetailsOf(file: RunFile): RunDetails {
  return {
    ...NO_DETAILS,
    model: file.model ?? null,
    turns: file.turns ?? 0,
    goal_hash: file.goal_hash ?? null,
    prompt_hash: file.prompt_hash ?? null,
    allocation: toAllocation(file.allocation),
    verification_before: toVerification(file.verification_before),
    verification_after: toVerification(file.verification_after),
  };
}

function spendOf(file: RunFile, run: NewRun): ImportedRun["spend"] {
  const { cost_usd = 0, input_tokens = 0, output_tokens = 0, model = "" } = file;

  if (cost_usd + input_tokens + output_tokens === 0) {
    return undefined;
  }

  return {
    ...NO_USAGE,
    runId: run.id,
    call: 1,
    at: run.startedAt,
    model,
    costNanoUsd: toNanoUsd(cost_usd),
    inputTokens: input_tokens,
    outputTokens: output_tokens,
  };
}

/** Reads one file. Throws the cause if it holds no run. */
export function translate(context: StoreContext, path: string): ImportedRun {
  const { mask, settings } = context.project();
  const { file, modifiedAt } = readRunFile(path);
  const id = file.id ?? basename(path).replace(/\.json$/i, "");
  const startedAt = file.started_at ?? timeInId(id, settings.timezone) ?? modifiedAt;
  const durationMs = Math.round((file.duration_ms ?? 0) / NANOSECONDS_PER_MS);

  // Its cost would count against every day's budget until then.
  if (startedAt > context.clock.now() + DAY_MS) {
    throw new Error(`started_at: ${isoTime(startedAt)} is in the future`);
  }

  const run: NewRun = {
    id,
    agent: file.agent,
    goal: file.goal ?? null,
    host: context.host,
    trigger: "import",
    ...maskDeeply(mask, {
      ...endingOf(file),
      result: file.result ?? "",
      details: importedDetailsOf(file),
    }),
    verdict: null,
    startedAt,
    day: dayOf(startedAt, settings.timezone),
    durationMs,
    revision: file.agent_hash ?? null,
    funded: file.status !== "satisfied",
    reservedNanoUsd: 0,
    awaitsRating: false,
  };

  const ratings = (file.outcome_ratings ?? []).map(
    ({ value, source = "human", note, rated_at }) => ({
      runId: id,
      value,
      source: source === "human" ? "owner" : source,
      note: note ? mask.apply(note) : null,
      at: rated_at ?? startedAt + durationMs,
    }),
  );

  return { run, spend: spendOf(file, run), ratings };
}
