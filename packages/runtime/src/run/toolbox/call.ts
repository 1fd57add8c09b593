import { type Capability, CapabilityError, type Look, parseArguments } from "@watch/capabilities";
import { messageOf } from "../../contracts/watch-error.js";
import { maskDeeply } from "../../util/masking.js";
import { oneLine, shorten, toText } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";

const MAX_ARGUMENT_CHARS = 200;
const MAX_RESULT_CHARS = 300;

export interface CallOutcome {
  ok: boolean;
  /** The handler's value, or else an `Error: …` string, without any advice for a model. */
  value: unknown;
  /** What the handler threw. */
  error?: unknown;
  /** `read_file(path=app.log)`. */
  label: string;
}

type Call = ({ values: readonly unknown[] } | { parsed: Record<string, unknown> }) & {
  /** Default: the run's results are told. */
  onLook?(look: Look): void;
};

/** A failure's message, without any advice for a model. */
export function reasonOf(error: unknown): string {
  return error instanceof CapabilityError ? error.reason : messageOf(error);
}

export function describeArguments(run: ActiveRun, args: object): string {
  const pairs = Object.entries(maskDeeply(run.project.mask, args))
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${shorten(oneLine(toText(value)), MAX_ARGUMENT_CHARS)}`);

  return pairs.join(" ");
}

/** The one place where a function is called, traced, and its failure turned into `Error: …`. */
export async function callCapability(
  run: ActiveRun,
  capability: Capability,
  given: Call,
  signal: AbortSignal,
): Promise<CallOutcome> {
  const { mask } = run.project;
  const { onLook = (look) => run.results.look(look) } = given;
  const startedAt = performance.now();
  let args: Record<string, unknown> = {};
  let outcome: Omit<CallOutcome, "label">;

  try {
    args = "parsed" in given ? given.parsed : parseArguments(capability, given.values);

    const value = await capability.handler(args, {
      signal,
      onLook(look) {
        // A call that was cut short says nothing about its source.
        if (!signal.aborted) {
          onLook(maskDeeply(mask, look));
        }
      },
    });

    run.results.logEvidence.note(capability, args, value);
    outcome = { ok: true, value };
  } catch (error) {
    outcome = { ok: false, error, value: `Error: ${mask.apply(reasonOf(error))}` };
  }

  const argsText = describeArguments(run, args);

  run.emit({
    type: "call",
    name: capability.name,
    args: argsText,
    ok: outcome.ok,
    result: shorten(mask.apply(toText(outcome.value)), MAX_RESULT_CHARS),
    duration_ms: Math.round(performance.now() - startedAt),
  });

  return { ...outcome, label: `${capability.name}(${argsText})` };
}
