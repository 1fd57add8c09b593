import type { Thought } from "../engine/engine.js";
import type { Observation } from "../findings/lifecycle.js";
import type { Allocation, Verification } from "../views/run.js";
import type { ActiveRun } from "./active-run.js";
import type { Recollection } from "./recollect.js";

/** What a probe, the owner's script or an approved plan came to. */
export interface Work {
  /** Markdown. */
  report: string;
  error?: string;
}

/** How far a run got. Each stage adds its part, and settling reads them all. */
export interface Course {
  recollection?: Recollection;
  before?: Verification;
  probe?: Work & { failedSources: readonly string[] };
  /** Why the model was not asked, when it was not for want of money. */
  skipped?: "no_prompt" | "no_model" | "nothing_new" | "backing_off";
  allocation?: Allocation;
  thought?: Thought & { provider: string };
  work?: Work;
  after?: Verification;
  /** What stopped the run outside any stage's own account: a timeout, a missing key. */
  failure?: string;
  interrupted?: boolean;
}

export function probeFinished({ probe }: Course): boolean {
  return probe !== undefined && probe.error === undefined;
}

/** The model had its say, if only in the partial report of its last step. */
export function thinkCompleted({ thought }: Course): boolean {
  return thought?.ending === "finished" || thought?.ending === "out_of_steps";
}

/** The model's words for the owner: what it passed to `report`, or else its answer. */
export function explanationOf({ notebook }: ActiveRun, { thought }: Course): string {
  return notebook.reports.join("\n\n") || (thought?.text ?? "");
}

/** The model said something, but ended with neither `all_clear` nor a finding. */
export function isUnclear(run: ActiveRun, course: Course): boolean {
  const { notebook } = run;
  const hasSpoken = course.thought !== undefined && explanationOf(run, course).trim() !== "";

  return hasSpoken && !notebook.modelConcluded && notebook.resolutions.size === 0;
}

export function observationOf(run: ActiveRun, course: Course): Observation {
  const { notebook, agent } = run;

  return {
    runId: run.id,
    now: run.runtime.clock.now(),
    sightings: notebook.sightings,
    resolutions: notebook.resolutions,
    probeFinished: probeFinished(course),
    blind: notebook.isBlind,
    remindMs: agent.remindMs,
    resolveAfterMs: agent.resolveAfterMs,
  };
}
