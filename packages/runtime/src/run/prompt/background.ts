import type { Incident } from "../../contracts/incident.js";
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
  open: readonly Incident[];
  earlier: readonly Exchange[];
}

function headline({ id, severity, state, started_at, title }: Incident): string {
  return `Incident ${id} (${severity}, ${state}, began ${started_at}): ${title}`;
}

/** An earlier answer may quote a log, so it is no more trusted than one. */
function describeExchange({ question, answer }: Exchange): string {
  return `The owner asked: ${shorten(question, MAX_TEXT_CHARS)}\nYou answered:\n${untrusted("answer", shorten(answer, MAX_TEXT_CHARS))}`;
}

/** What goes before the owner's question, if anything does. */
export function describeBackground({ open, earlier }: Background): string | undefined {
  const headlines = open.slice(0, MAX_LISTED).map(headline).join("\n");

  const known = paragraphs(
    headlines && `Open incidents:\n${untrusted("incidents", headlines)}`,
    ...earlier.map(describeExchange),
  );

  return known || undefined;
}
