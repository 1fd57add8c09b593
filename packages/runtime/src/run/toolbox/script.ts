import { CapabilityError } from "@watch/capabilities";
import type { ScriptAuthor } from "../../contracts/events.js";
import type { ScriptResult } from "../../contracts/run.js";
import { maskDeeply } from "../../util/masking.js";
import { paragraphs, shorten, toText } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { callCapability } from "./call.js";
import type { Toolbox } from "./toolbox.js";

/** About 3,000 tokens. */
const MAX_MODEL_RESULT_CHARS = 8000;
const MAX_TRACED_RESULT_CHARS = 2000;
const MAX_TRACED_CODE_CHARS = 64_000;
const MAX_LISTED_FAILURES = 8;
const MAX_FAILURE_CHARS = 400;

interface CallRecord {
  /** `read_file(path=x): Error: …`, for each call that failed. */
  failedCalls: string[];
}

export interface ScriptOutcome extends ScriptResult, CallRecord {}

export interface Script {
  author: ScriptAuthor;
  code: string;
  /** Stands for the code in the trace: a probe is the same long file in every run. */
  label?: string;
  globals?: Record<string, unknown>;
  /** The part of the returned value that the trace shows. Default: all. */
  shown?(value: unknown): unknown;
  /** An error's message as its reader should see it. Default: unchanged. */
  shownError?(message: string): string;
}

type Api = { [name: string]: unknown };

/** Puts `mcp.github.search` at `api.mcp.github.search`. */
function setPath(api: Api, dottedName: string, value: unknown): void {
  const [head = "", ...rest] = dottedName.split(".");

  if (rest.length === 0) {
    api[head] = value;
  } else {
    api[head] ??= Object.create(null);
    setPath(api[head] as Api, rest.join("."), value);
  }
}

function bindApi(run: ActiveRun, toolbox: Toolbox, record: CallRecord): Api {
  const api: Api = Object.create(null);

  for (const capability of toolbox.capabilities) {
    setPath(
      api,
      capability.name,
      async function (this: { signal: AbortSignal }, ...values: unknown[]) {
        const outcome = await callCapability(run, capability, { values }, this.signal);
        const { ok, label, error } = outcome;
        const isModel = toolbox.script.author === "model";
        const advice = isModel && error instanceof CapabilityError && error.advice;
        const value = advice ? `${outcome.value} ${advice}` : outcome.value;

        // A probe does not read errors, so its lost finding would pass for a clean look.
        if (!ok && capability.name === "finding" && toolbox.script.author === "probe") {
          run.results.look({ source: "the probe's findings", failure: toText(value) });
        }

        if (!ok) {
          record.failedCalls.push(shorten(`${label}: ${value}`, MAX_FAILURE_CHARS));
        }

        return value;
      },
    );
  }

  return api;
}

export function describeError({ code, message }: { code: string; message: string }): string {
  return code === "timeout"
    ? `Error: Lua script timed out: ${message}`
    : `Error: Lua error: ${message}`;
}

/** Runs one script in a fresh VM. Its result is masked. */
export async function runScript(
  run: ActiveRun,
  toolbox: Toolbox,
  script: Script,
): Promise<ScriptOutcome> {
  const { mask } = run.project;
  const {
    author,
    code,
    label = code,
    shown = (value) => value,
    shownError = (text) => text,
  } = script;
  const record: CallRecord = { failedCalls: [] };
  const notes: string[] = [];
  const { plannedCalls } = run.results;
  const plannedBefore = plannedCalls.length;
  const watch = bindApi(run, toolbox, record);
  const { output, json_encode, json_decode } = watch;

  Object.assign(toolbox.script, { author, notes });
  run.emit({
    type: "script_started",
    author,
    code: shorten(mask.apply(label), MAX_TRACED_CODE_CHARS),
  });

  const startedAt = performance.now();
  const sandbox = await toolbox.sandbox();

  const ended = await sandbox.run(code, {
    globals: { watch, watchman: watch, output, json_encode, json_decode, ...script.globals },
    signal: run.signal,
  });

  // The script will be corrected and run again, which would plan each of its calls twice.
  if (!ended.ok && plannedCalls.splice(plannedBefore).length > 0) {
    record.failedCalls.unshift("Those that this script recorded were taken out of the plan.");
  }

  const result: ScriptResult = maskDeeply(mask, {
    ok: ended.ok,
    value: ended.ok ? (ended.value ?? null) : null,
    output: ended.output + notes.map((note) => `${note}\n`).join(""),
    error: ended.ok ? null : { ...ended.error, message: shownError(ended.error.message) },
  });

  run.emit({
    type: "script_finished",
    ok: result.ok,
    result: shorten(
      result.error ? describeError(result.error) : toText(shown(result.value)),
      MAX_TRACED_RESULT_CHARS,
    ),
    duration_ms: Math.round(performance.now() - startedAt),
  });

  return { ...result, ...record };
}

function capped(text: string): string {
  if (text.length <= MAX_MODEL_RESULT_CHARS) {
    return text;
  }

  return (
    `${shorten(text, MAX_MODEL_RESULT_CHARS)}\n` +
    `[truncated: the result has ${text.length} characters. Filter or count in Lua, and return less.]`
  );
}

function listFailures(failedCalls: readonly string[]): string | undefined {
  const distinct = [...new Set(failedCalls)];
  const lines = distinct.slice(0, MAX_LISTED_FAILURES).map((failure) => `- ${failure}`);

  if (distinct.length > lines.length) {
    lines.push(`- and ${distinct.length - lines.length} more`);
  }

  return lines.length > 0 ? `Calls that failed:\n${lines.join("\n")}` : undefined;
}

/** What a model is told of its script: bounded, and with the failures that it may have ignored. */
export function describeOutcome(outcome: ScriptOutcome): string {
  const { value, output, error, failedCalls } = outcome;
  const returned = error ? describeError(error) : toText(value);
  const text = paragraphs(returned, output.trim() && `Printed:\n${output.trimEnd()}`);

  return paragraphs(
    capped(text || "The script returned nothing. To see a result, return it."),
    listFailures(failedCalls),
    error && "Mend the script and call run_lua again.",
  );
}
