import type { Incident } from "../contracts/incident.js";
import type { Status } from "../contracts/overview.js";
import type { MessageContext } from "../messages/context.js";
import type { ModelContext } from "../project/models.js";
import { listIncidents } from "../queries/incidents.js";
import { readStatus } from "../queries/status.js";
import { worstFirst } from "../records/findings/finding.js";
import { describeDuration } from "../records/paging/incident-text.js";
import { timeInWords } from "../util/calendar.js";
import { bulletList, inlineText } from "../util/markdown.js";
import { formatUsd } from "../util/money.js";
import { paragraphs, plural } from "../util/text.js";

const MAX_LISTED = 15;

/** Major before minor, and then open before resolved, since a long list is cut. */
function gravestFirst(left: Incident, right: Incident): number {
  return worstFirst(left, right) || left.state.localeCompare(right.state);
}

function section(heading: string, lines: readonly string[]): string | undefined {
  const shown = lines.slice(0, MAX_LISTED).map(inlineText);

  if (lines.length > shown.length) {
    shown.push(`and ${lines.length - shown.length} more`);
  }

  return shown.length > 0 ? paragraphs(`**${heading}**`, bulletList(shown)) : undefined;
}

function describeSpend({ spent_today_usd, daily_budget_usd, has_unknown_cost }: Status): string {
  const budget = daily_budget_usd === null ? "" : ` of ${formatUsd(daily_budget_usd)}`;
  const unknown = has_unknown_cost ? ", and calls of unknown cost" : "";

  return `Spent today: ${formatUsd(spent_today_usd)}${budget}${unknown}.`;
}

function describeBriefly(
  { id, title, severity, started_at, ended_at, announced }: Incident,
  { now, timezone }: Status,
): string {
  const startedAt = Date.parse(started_at);
  const start = timeInWords(startedAt, Date.parse(now), timezone);
  const icon = ended_at ? "✅" : { major: "🔴", minor: "🟡" }[severity];
  const span = ended_at
    ? `at ${start}, for ${describeDuration(Date.parse(ended_at) - startedAt)}`
    : `open since ${start}`;

  return `${icon} ${title} (incident ${id}, ${span}${announced ? "" : ", no page"})`;
}

/** The open incidents, and those of the last day. */
export async function describeIncidents(context: MessageContext & ModelContext): Promise<string> {
  const status = await readStatus(context, 0);
  const incidents = await listIncidents(context, { all: true, since: "24h" });

  return paragraphs(
    `**${inlineText(status.health.text)}**`,
    section(
      "Incidents",
      incidents.toSorted(gravestFirst).map((incident) => describeBriefly(incident, status)),
    ) ?? "There has been no incident in the last day.",
  );
}

/** The state of things as markdown, short enough for a phone. `since` adds the incidents resolved since then. */
export async function describeStatus(
  context: MessageContext & ModelContext,
  since?: number,
): Promise<string> {
  const status = await readStatus(context, 0);
  const incidents = await listIncidents(context, { all: since !== undefined, since });
  const paused = status.agents.filter((agent) => agent.paused).length;

  const waiting = [
    status.pending_plans > 0 && `${plural(status.pending_plans, "plan")} to approve`,
    status.unrated_runs > 0 && `${plural(status.unrated_runs, "run")} to rate`,
    paused > 0 && `${plural(paused, "agent")} paused`,
  ].filter((line) => line !== false);

  return paragraphs(
    `**${inlineText(status.health.text)}**`,
    section(
      since === undefined ? "Incidents" : "Incidents since the last digest",
      incidents.toSorted(gravestFirst).map((incident) => describeBriefly(incident, status)),
    ),
    `Watching with ${plural(status.agents.length, "agent")}. ${describeSpend(status)}`,
    section("Alerts", [
      ...status.alerts.map(({ text }) => text),
      ...status.problems.map(({ message }) => message),
    ]),
    section("Waiting for you", waiting),
  );
}
