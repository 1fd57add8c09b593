import type { Incident, IncidentDetail } from "../../contracts/incident.js";
import { paragraphs, shorten } from "../../util/text.js";
import { untrusted } from "./untrusted.js";

const MAX_LISTED = 12;
const MAX_TEXT_CHARS = 2000;

/** A question, and what came of it. */
export interface Exchange {
  question: string;
  answer: string;
}

interface Background {
  /** The one that is asked about. */
  incident: IncidentDetail | undefined;
  open: readonly Incident[];
  earlier: readonly Exchange[];
}

function headline({ id, severity, state, started_at, title }: Incident): string {
  return `Incident ${id} (${severity}, ${state}, began ${started_at}): ${title}`;
}

function describeIncident(incident: IncidentDetail): string {
  const { findings, place, suspects, timeline, evidence, explanation } = incident;

  const lines = [
    headline(incident),
    ...findings.slice(0, MAX_LISTED).map(({ key, title }) => `Finding ${key}: ${title}`),
    place && `Place: ${place}`,
    ...suspects.map(({ commit, reason }) => `Suspect commit ${commit}: ${reason}`),
    ...timeline.slice(-MAX_LISTED).map(({ at, text }) => `${at} ${text}`),
    evidence && `Evidence: ${shorten(evidence, MAX_TEXT_CHARS)}`,
    explanation && `Explained as: ${shorten(explanation, MAX_TEXT_CHARS)}`,
  ];

  return untrusted("incident", lines.filter(Boolean).join("\n"));
}

/** An earlier answer may quote a log, so it is no more trusted than one. */
function describeExchange({ question, answer }: Exchange): string {
  return `The owner asked: ${shorten(question, MAX_TEXT_CHARS)}\nYou answered:\n${untrusted("answer", shorten(answer, MAX_TEXT_CHARS))}`;
}

/** What goes before the owner's question, if anything does. */
export function describeBackground({ incident, open, earlier }: Background): string | undefined {
  const headlines = open.slice(0, MAX_LISTED).map(headline).join("\n");

  const known = paragraphs(
    incident && `The question is about this incident:\n${describeIncident(incident)}`,
    headlines && `Open incidents:\n${untrusted("incidents", headlines)}`,
    ...earlier.map(describeExchange),
  );

  return known ? paragraphs(known, "The owner now asks:") : undefined;
}
