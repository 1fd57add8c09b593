import { type FindingChange, isFresh, type TrackedFinding } from "../findings/finding.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, isUnclear, probeFinished, verifierFails } from "../run/course.js";
import type { RunStatus, Verdict } from "../views/run.js";

export interface Ending {
  status: RunStatus;
  error: string | null;
}

/** The host's own reading of a run. Nothing that a model says can improve it. */
export function verdictOf(
  run: ActiveRun,
  course: Course,
  findings: readonly TrackedFinding[],
): Verdict | null {
  const { notebook } = run;
  const open = findings.filter(({ state }) => state === "open");

  if (notebook.isBlind) {
    return "unable_to_check";
  }

  if (open.length > 0) {
    return open.some(({ severity }) => severity === "major") ? "needs_attention" : "minor_issues";
  }

  if (verifierFails(course)) {
    return null;
  }

  const probeSawNothing = probeFinished(course) && notebook.lookedAt.length > 0;

  return notebook.clearedBy.has("model") || (probeSawNothing && !isUnclear(run, course))
    ? "all_clear"
    : null;
}

function errorOf({ failure, before, after, probe, thought, work }: Course): string | undefined {
  const hasThinkFailed = thought?.ending === "failed" || thought?.ending === "unavailable";
  const thinkError = hasThinkFailed ? (thought.error ?? "The model failed.") : undefined;

  return failure ?? before?.error ?? work?.error ?? thinkError ?? probe?.error ?? after?.error;
}

function shortfallOf({ thought, after }: Course): string | undefined {
  if (thought && thought.ending !== "finished") {
    return thought.error ?? "The model did not finish.";
  }

  return after && !after.passed ? "The verify command still fails." : undefined;
}

/** How the run ended, before any plan of its own is considered. */
export function endingOf(
  run: ActiveRun,
  course: Course,
  changes: readonly FindingChange[],
): Ending {
  const error = errorOf(course);
  const shortfall = shortfallOf(course);

  if (error) {
    return { status: "error", error };
  }

  if (course.before?.passed) {
    return { status: "satisfied", error: null };
  }

  if (shortfall) {
    return { status: "incomplete", error: shortfall };
  }

  const hasNews = run.notebook.hasActed || changes.some(isFresh);

  if (run.trigger === "schedule" && course.probe && !course.thought && !hasNews) {
    return { status: "quiet", error: null };
  }

  return course.allocation?.admitted === false
    ? { status: "incomplete", error: `The model was not funded: ${course.allocation.reason}.` }
    : { status: "success", error: null };
}
