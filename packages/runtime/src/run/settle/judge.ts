import type { RunStatus, Verdict } from "../../contracts/run.js";
import {
  type FindingChange,
  isFresh,
  type TrackedFinding,
} from "../../records/findings/finding.js";
import type { ActiveRun } from "../active-run.js";
import { isUnclear, probeFinished, verifierFails } from "../conclusions.js";
import type { RunResults } from "../results.js";

export interface Ending {
  status: RunStatus;
  error: string | null;
}

/** The host's own reading of a run. Nothing that a model says can improve it. */
export function verdictOf(run: ActiveRun, findings: readonly TrackedFinding[]): Verdict | null {
  const { results } = run;
  const open = findings.filter(({ state }) => state === "open");

  if (results.isBlind) {
    return "unable_to_check";
  }

  if (open.length > 0) {
    return open.some(({ severity }) => severity === "major") ? "needs_attention" : "minor_issues";
  }

  if (verifierFails(results)) {
    return null;
  }

  const probeSawNothing = probeFinished(results) && results.lookedAt.length > 0;

  return results.clearedBy.has("model") || (probeSawNothing && !isUnclear(run))
    ? "all_clear"
    : null;
}

function errorOf({ failure, before, after, probe, thought, work }: RunResults): string | undefined {
  const hasThinkFailed = thought?.ending === "failed" || thought?.ending === "unavailable";
  const thinkError = hasThinkFailed ? (thought.error ?? "The model failed.") : undefined;

  return failure ?? before?.error ?? work?.error ?? thinkError ?? probe?.error ?? after?.error;
}

function shortfallOf({ thought, after }: RunResults): string | undefined {
  if (thought && thought.ending !== "finished") {
    return thought.error ?? "The model did not finish.";
  }

  return after && !after.passed ? "The verify command still fails." : undefined;
}

/** How the run ended, before any plan of its own is considered. */
export function endingOf(run: ActiveRun, changes: readonly FindingChange[]): Ending {
  const { results } = run;
  const error = errorOf(results);
  const shortfall = shortfallOf(results);

  if (error) {
    return { status: "error", error };
  }

  if (results.before?.passed) {
    return { status: "satisfied", error: null };
  }

  if (shortfall) {
    return { status: "incomplete", error: shortfall };
  }

  const hasNews = results.hasActed || changes.some(isFresh);

  if (run.kind.isUnattended && results.probe && !results.thought && !hasNews) {
    return { status: "quiet", error: null };
  }

  return results.allocation?.admitted === false
    ? { status: "incomplete", error: `The model was not funded: ${results.allocation.reason}.` }
    : { status: "success", error: null };
}
