import { listFindings } from "../findings/list.js";
import { bulletList, inlineText } from "../markdown.js";
import { formatUsd } from "../money.js";
import type { Runtime } from "../runtime.js";
import { paragraphs, plural } from "../text.js";
import type { Status } from "../views/overview.js";
import { readStatus } from "../views/status.js";

const MAX_LISTED = 15;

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

/** The state of things as markdown, short enough for a phone. */
export async function describeStatus(runtime: Runtime): Promise<string> {
  const status = await readStatus(runtime, 0);
  const open = (await listFindings(runtime.store)).filter(({ state }) => state === "open");
  const paused = status.agents.filter((agent) => agent.paused).length;

  const waiting = [
    status.pending_plans > 0 && `${plural(status.pending_plans, "plan")} to approve`,
    status.unrated_runs > 0 && `${plural(status.unrated_runs, "run")} to rate`,
    paused > 0 && `${plural(paused, "agent")} paused`,
  ].filter((line) => line !== false);

  return paragraphs(
    `Watching with ${plural(status.agents.length, "agent")}. ${describeSpend(status)}`,
    section("Alerts", [
      ...status.alerts.map(({ text }) => text),
      ...status.problems.map(({ message }) => message),
    ]),
    section(
      "Open findings",
      open.map(({ agent, severity, title }) => `${agent} (${severity}): ${title}`),
    ) ?? "No finding is open.",
    section("Waiting for you", waiting),
  );
}
