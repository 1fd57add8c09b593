import { paragraphs } from "../util/text.js";
import type { ActiveRun } from "./active-run.js";
import type { RunResults } from "./results.js";

export function probeFinished({ probe }: RunResults): boolean {
  return probe !== undefined && probe.error === undefined;
}

/** The model had its say, if only in the partial report of its last step. */
export function thinkCompleted({ thought }: RunResults): boolean {
  return thought?.ending === "finished" || thought?.ending === "out_of_steps";
}

/** The last answer of the agent's verifier was no. */
export function verifierFails({ before, after = before }: RunResults): boolean {
  return after?.passed === false && after.error === undefined;
}

/** What the model passed to `report`, or else its answer. */
export function modelsWords({ results }: ActiveRun): string {
  return paragraphs(...results.reportsBy("model")) || (results.thought?.text.trim() ?? "");
}

/** The run's words for the owner: the model's, then any report of the probe's. */
export function explanationOf(run: ActiveRun): string {
  return paragraphs(modelsWords(run), ...run.results.reportsBy("probe"));
}

/** Whoever had the last word in the run has sent it to the owner already. */
export function hasReported({ results: { sentBy, thought } }: ActiveRun): boolean {
  return sentBy.has("model") || (sentBy.has("probe") && !thought);
}

/** The model said something, but ended with neither `all_clear` nor a finding. */
export function isUnclear(run: ActiveRun): boolean {
  const hasSpoken = run.results.thought !== undefined && modelsWords(run).trim() !== "";

  return hasSpoken && !run.results.modelConcluded;
}

/** Only a scheduled run holds its reports back until it settles. */
export function unsentWords(run: ActiveRun): string {
  if (run.kind.isUnattended) {
    return explanationOf(run);
  }

  return hasReported(run) ? "" : modelsWords(run);
}
