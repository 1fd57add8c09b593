import type { Message } from "@watch/reporters";
import type { Tables } from "@watch/store";
import { incidentButtons } from "../../messages/buttons.js";
import { isInQuietHours } from "../../messages/routing.js";
import type { StoreContext } from "../../state/context.js";
import { inlineText } from "../../util/markdown.js";
import { isoTime, paragraphs } from "../../util/text.js";
import { healthOf, readConcerns } from "../alerts/health.js";
import { isStanding, type TrackedFinding } from "../findings/finding.js";
import type { TrackedIncident } from "../incidents/incident.js";
import { type Update, untoldFindings } from "../incidents/news.js";
import { summarize } from "../incidents/summary.js";
import { eventsAround } from "../timeline.js";
import { chartOf } from "./incident-chart.js";
import { describeIncident } from "./incident-text.js";

/** What the update means for each finding, in the webhook's words. */
function changesOf(
  incident: TrackedIncident,
  update: Update,
): { change: string; finding: TrackedFinding }[] {
  const untold = untoldFindings(incident);
  const standing = incident.findings.filter(isStanding);
  const as = (change: string) => (finding: TrackedFinding) => ({ change, finding });
  const opened = untold.map(as(incident.regressionOf ? "reopened" : "opened"));

  const worsened = standing.filter(
    (finding) =>
      incident.told?.severity === "minor" &&
      finding.severity === "major" &&
      !untold.includes(finding),
  );

  return {
    opened,
    worsened: [...worsened.map(as("worsened")), ...opened],
    explained: [],
    reminder: standing.map(as("reminded")),
    resolved: incident.findings.filter(({ state }) => state === "resolved").map(as("resolved")),
  }[update];
}

/** How often the incident is told again, for as long as nobody acknowledges it. */
export function repeatMsOf(context: StoreContext, incident: TrackedIncident): number | undefined {
  const awaitsAck = incident.severity === "major" && incident.ackedAt === undefined;

  return awaitsAck ? context.project().settings.reporting.repeatUntilAckMs : undefined;
}

/** The message for one update. Its `data` is of the run `runId`, or else of the last that saw the cause. */
export async function composeIncidentMessage(
  context: StoreContext,
  tables: Tables,
  incident: TrackedIncident,
  update: Update,
  runId?: string,
): Promise<Message & { data: { run_id: string | null } }> {
  const { id, severity, startedAt, recoveredAt } = incident;
  const { settings, mask } = context.project();
  const now = context.clock.now();
  const { findings, series } = summarize(incident.findings);
  const [lead] = findings;
  const run = await tables.runs.get(runId ?? lead?.runId ?? "");

  const { title, markdown, footer } = describeIncident(incident, {
    ...{ update, now, timeZone: settings.timezone },
    events: await eventsAround(tables, startedAt, now),
    namesHosts: context.store.kind !== "sqlite",
  });

  // Neither good news nor a small matter may read as if all else were well.
  const others = healthOf(
    (await readConcerns(tables)).filter(({ incidentId }) => incidentId !== id),
  );
  const isOvershadowed =
    update === "resolved"
      ? others.state !== "all_clear"
      : severity === "minor" && others.state === "needs_attention";

  // What waits for the morning cannot say how all else will stand then.
  const isReadLater = severity === "minor" && isInQuietHours(context);
  const isRepeat = update === "reminder" && repeatMsOf(context, incident) !== undefined;

  return {
    title: mask.apply(title),
    markdown: paragraphs(
      isOvershadowed &&
        !isReadLater &&
        inlineText(
          `Apart from this: ${others.text.replace(/^./, (letter) => letter.toLowerCase())}.`,
        ),
      markdown,
      footer,
    ),
    urgent: severity === "major" && (update === "opened" || update === "worsened" || isRepeat),
    chart: update === "opened" ? await chartOf(context, tables, incident) : undefined,
    buttons: update === "resolved" ? undefined : [incidentButtons(id)],
    incident: {
      ...{ id: String(id), title: incident.title, severity, update, series: series[0] },
      state: update === "resolved" ? "resolved" : "open",
      started_at: isoTime(startedAt),
      ended_at: update === "resolved" ? isoTime(recoveredAt ?? now) : null,
    },
    data: {
      run_id: run?.id ?? null,
      ...{ agent: run?.agent ?? lead?.agent, host: run?.host ?? context.host },
      ...{ status: run?.status ?? null, verdict: run?.verdict ?? null },
      ...{
        changes: changesOf(incident, update).map(
          ({ change, finding: { key, title, severity } }) => ({ change, key, title, severity }),
        ),
      },
    },
  };
}
