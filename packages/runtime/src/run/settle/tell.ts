import { enqueue } from "../../messages/enqueue.js";
import { idOf, isFresh, type TrackedFinding } from "../../records/findings/finding.js";
import { type Told, tellIncidents } from "../../records/paging/tell.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { hasReported } from "../conclusions.js";
import { createButtons } from "./buttons.js";
import { composeMessage, hasNews, type Settlement } from "./message.js";

function reportsAlways(run: ActiveRun): boolean {
  return run.agent.report === "always" && !run.kind.isOneOff && !hasReported(run);
}

/** Whether the owner gets to see what the run came to. */
export function isShown(run: ActiveRun, settlement: Settlement): boolean {
  const hasIncidentNews = settlement.hasExplained || settlement.changes.some(isFresh);

  return (
    !run.kind.isUnattended || hasIncidentNews || reportsAlways(run) || hasNews(run, settlement)
  );
}

/** A run speaks for the incidents that hold its agent's findings. The end of a snooze calls for a reminder. */
function tellOwnIncidents(
  run: ActiveRun,
  settlement: Settlement,
  findings: readonly TrackedFinding[],
): Promise<Told[]> {
  const { context, tables } = settlement.notices;
  const own = new Set(findings.map(idOf));
  const woken = settlement.changes
    .filter(({ kind }) => kind === "unsnoozed")
    .map(({ finding }) => finding.incidentId);

  return tellIncidents(context, tables, {
    witnessOf: ({ id, findings: members }) =>
      members.some((finding) => own.has(idOf(finding)))
        ? { runId: run.id, remindMs: woken.includes(id) ? 0 : run.agent.remindMs }
        : undefined,

    async amend(message, { id }) {
      const open = findings.filter(
        ({ incidentId, state }) => incidentId === id && state === "open",
      );

      if (open.length === 0) {
        return message;
      }

      // A page reaches every channel, so the run's alerts need no second one.
      return {
        ...message,
        markdown: paragraphs(message.markdown, message.urgent && settlement.notices.take()),
        buttons: [
          ...(message.buttons ?? []),
          ...(await createButtons(tables, run, { ...settlement, plan: undefined }, open)),
        ],
      };
    },
  });
}

/** Incidents first, then one message for whatever else the run has to say. */
export async function tell(
  run: ActiveRun,
  settlement: Settlement,
  findings: readonly TrackedFinding[],
): Promise<void> {
  const { notices } = settlement;
  const told = await tellOwnIncidents(run, settlement, findings);
  const isNews = hasNews(run, settlement) || (reportsAlways(run) && told.length === 0);

  if (isNews || (notices.markdown && !hasReported(run))) {
    const message = await composeMessage(run, settlement);
    const buttons = isNews ? await createButtons(notices.tables, run, settlement) : undefined;

    await enqueue(
      notices.context,
      notices.tables,
      { ...message, buttons, alerts: notices.alerts },
      run.id,
    );
  } else {
    await notices.send();
  }
}
