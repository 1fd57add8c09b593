import type { FinishedLook, Gap, Sighting } from "@watch/checks";
import { maskDeeply } from "../../util/masking.js";
import { oneLine, shorten } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { MAX_DETAIL_CHARS, MAX_TITLE_CHARS } from "../toolbox/notes.js";

function describeGap({ reason, remedy }: Gap): string {
  return remedy ? `${reason.replace(/\.$/, "")}. ${remedy}` : reason;
}

function noticeOf(gap: Gap): Sighting {
  return {
    key: `denied:${gap.subject}`,
    severity: "minor",
    title: `A permission is lacking to check ${gap.subject}`,
    detail: describeGap(gap),
    once: true,
  };
}

/** Adds a check's look to the run's results, masked and bounded like a script's. */
export function recordLook({ results, project }: ActiveRun, look: FinishedLook): void {
  const { sightings, gaps, events } = maskDeeply(project.mask, {
    sightings: look.sightings,
    gaps: look.gaps,
    events: look.events,
  });

  const notices = gaps.filter(({ kind }) => kind === "denied").map(noticeOf);

  for (const { title, detail = "", ...sighting } of [...sightings, ...notices]) {
    results.sight({
      ...sighting,
      title: shorten(oneLine(title), MAX_TITLE_CHARS),
      detail: shorten(detail, MAX_DETAIL_CHARS),
      source: "probe",
      check: look.id,
    });
  }

  for (const gap of gaps.filter(({ kind }) => kind === "failed")) {
    results.look({ source: gap.subject, failure: describeGap(gap) });
  }

  results.events.push(...events);
  results.noteLeads(look.leads ?? []);
}
