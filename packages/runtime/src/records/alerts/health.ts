import type { Tables } from "@watch/store";
import type { Health } from "../../contracts/overview.js";
import { groupBy } from "../../util/lists.js";
import { inlineText } from "../../util/markdown.js";
import { oneLine, plural, shorten } from "../../util/text.js";
import {
  idOf,
  isActive,
  loadUnresolvedFindings,
  type TrackedFinding,
} from "../findings/finding.js";
import { summarize } from "../incidents/summary.js";
import { standingConditions } from "./conditions.js";

const MAX_NAMED_CHARS = 120;

const HEALTH_WORDS: Record<Health["state"], string> = {
  needs_attention: "needs attention",
  unable_to_check: "unable to check",
  not_watching: "not watching",
  recovering: "recovering",
  minor_issues: "minor issues",
  all_clear: "all clear",
};

const GRAVEST_FIRST = Object.keys(HEALTH_WORDS);

/** One reason why all is not clear. */
export interface Concern {
  state: Health["state"];
  text: string;
  incidentId?: number;
}

function concernOf(findings: readonly TrackedFinding[]): Concern {
  const active = findings.filter(isActive);
  const [whole, present] = [summarize(findings), summarize(active)];

  if (present.severity === "major") {
    return { state: "needs_attention", text: present.title, incidentId: findings[0]?.incidentId };
  }

  return {
    state: whole.severity === "major" ? "recovering" : "minor_issues",
    text: whole.title,
    incidentId: findings[0]?.incidentId,
  };
}

/** Each open incident as it is now, and each alert that stands. */
export async function readConcerns(tables: Tables): Promise<Concern[]> {
  const open = (await loadUnresolvedFindings(tables)).filter(({ state }) => state === "open");
  const incidents = groupBy(open, (finding) => String(finding.incidentId ?? idOf(finding)));
  const alerts = await standingConditions(tables);

  return [
    ...[...incidents.values()].map(concernOf),
    ...alerts.map(({ text }): Concern => ({ state: "unable_to_check", text })),
  ];
}

/** Names the gravest concern, and counts the rest. */
export function healthOf(concerns: readonly Concern[]): Health {
  const [first] = concerns.toSorted(
    (left, right) => GRAVEST_FIRST.indexOf(left.state) - GRAVEST_FIRST.indexOf(right.state),
  );
  const state = first?.state ?? "all_clear";
  const words = HEALTH_WORDS[state].replace(/^./, (letter) => letter.toUpperCase());
  const more = concerns.length > 1 ? ` (and ${plural(concerns.length - 1, "more problem")})` : "";

  return {
    state,
    text: first
      ? `${words}: ${shorten(oneLine(first.text).replace(/\.$/, ""), MAX_NAMED_CHARS)}${more}`
      : words,
  };
}

/**
 * What heads a message, unless all is clear: the state in a word or two, and a line of markdown.
 * The line leaves out the alerts that the message is about to tell, and the incident `except`.
 */
export async function readHeading(
  tables: Tables,
  {
    also = [],
    telling = "",
    except,
  }: { also?: readonly Concern[]; telling?: string; except?: number } = {},
): Promise<{ words?: string; line?: string }> {
  const concerns = [...(await readConcerns(tables)), ...also];
  const untold = concerns.filter(
    ({ text, incidentId }) =>
      !telling.includes(inlineText(text)) && (!except || incidentId !== except),
  );

  return {
    words: concerns.length > 0 ? HEALTH_WORDS[healthOf(concerns).state] : undefined,
    line: untold.length > 0 ? inlineText(`${healthOf(untold).text}.`) : undefined,
  };
}
