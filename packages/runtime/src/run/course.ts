import type { Thought } from "@watch/engine";
import type { Observation } from "../findings/lifecycle.js";
import type { Bookmark } from "../state/agent-state.js";
import { paragraphs } from "../text.js";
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
  /** `bookmark` is how far the probe itself got, whatever the model read afterwards. */
  probe?: Work & { failedSources: readonly string[]; bookmark: Bookmark };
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

/** The last answer of the agent's verifier was no. */
export function verifierFails({ before, after = before }: Course): boolean {
  return after?.passed === false && after.error === undefined;
}

/** What the model passed to `report`, or else its answer. */
export function modelsWords({ notebook }: ActiveRun, { thought }: Course): string {
  return paragraphs(...notebook.reportsBy("model")) || (thought?.text.trim() ?? "");
}

/** The run's words for the owner: the model's, then any report of the probe's. */
export function explanationOf(run: ActiveRun, course: Course): string {
  return paragraphs(modelsWords(run, course), ...run.notebook.reportsBy("probe"));
}

/** Whoever had the last word in the run has sent it to the owner already. */
export function hasReported({ notebook: { sentBy } }: ActiveRun, { thought }: Course): boolean {
  return sentBy.has("model") || (sentBy.has("probe") && !thought);
}

/** The model said something, but ended with neither `all_clear` nor a finding. */
export function isUnclear(run: ActiveRun, course: Course): boolean {
  const hasSpoken = course.thought !== undefined && modelsWords(run, course).trim() !== "";

  return hasSpoken && !run.notebook.modelConcluded;
}

/** The model finished with nothing to show: no conclusion, no word and no call that changes things. */
export function isSpeechless(run: ActiveRun, course: Course): boolean {
  const { modelConcluded, hasActed, plannedCalls } = run.notebook;
  const hasResult = modelConcluded || hasActed || plannedCalls.length > 0 || isUnclear(run, course);

  return course.thought?.ending === "finished" && !hasResult;
}

export function observationOf(run: ActiveRun, course: Course): Observation {
  const { notebook, agent } = run;

  return {
    runId: run.id,
    now: run.runtime.clock.now(),
    sightings: notebook.sightings,
    resolutions: notebook.resolutions,
    probeFinished: probeFinished(course),
    // What the model reads later does not make up for what the probe could not judge.
    blind: notebook.isBlind || (course.probe?.failedSources.length ?? 0) > 0,
    remindMs: agent.remindMs,
    resolveAfterMs: agent.resolveAfterMs,
  };
}
