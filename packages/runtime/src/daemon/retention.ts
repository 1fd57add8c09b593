import { z } from "zod";
import { deleteTurnsBefore } from "../chat/conversation.js";
import { deleteButtonsBefore } from "../messages/buttons.js";
import { deleteThreadsBefore } from "../messages/threads.js";
import { deleteConditionsEndedBefore } from "../records/alerts/conditions.js";
import { resolveOrphanedFindings } from "../records/findings/orphans.js";
import { reviewIncidents } from "../records/incidents/review.js";
import { deleteDecidedPlansBefore } from "../records/plans/plan.js";
import { pruneSeries } from "../records/series/stored.js";
import { deleteReportFilesBefore } from "../run/settle/report-file.js";
import type { StoreContext } from "../state/context.js";
import { defineState } from "../state/state-table.js";
import { DAY_MS } from "../util/clock.js";

const lastPruning = defineState("pruning", z.object({ at: z.number() }));

/** Once a day, drops transcripts and reports past `retention`. Runs, spend and ratings stay. */
export async function pruneIfDue(context: StoreContext): Promise<void> {
  const { store, host, clock } = context;
  const project = context.project();
  const stateKey = { host, name: "daily" };
  const now = clock.now();
  const cutoff = now - project.settings.retentionMs;
  // Until a plan would have expired, its buttons work and its rejection holds.
  const planCutoff = Math.min(cutoff, now - project.settings.planTtlMs);

  if (Math.abs(now - ((await lastPruning.get(store, stateKey))?.at ?? 0)) < DAY_MS) {
    return;
  }

  await store.transaction(async (tables) => {
    await tables.events.deleteBefore(cutoff);
    await tables.runs.clearResultsBefore(cutoff, { exceptTrigger: "import" });
    await tables.outbox.deleteBefore("sent", cutoff);
    await tables.outbox.deleteBefore("refused", cutoff);
    await tables.findings.deleteBefore("resolved", cutoff);
    await deleteThreadsBefore(tables, cutoff);
    await deleteTurnsBefore(tables, cutoff);
    await deleteButtonsBefore(tables, planCutoff);
    await deleteDecidedPlansBefore(tables, planCutoff);
    await resolveOrphanedFindings(context, tables);
    await reviewIncidents(tables, now);
    await tables.incidents.deleteEndedBefore(cutoff);
    await tables.findingHistory.deleteBefore(cutoff);
    await tables.timeline.deleteBefore(cutoff);
    await deleteConditionsEndedBefore(tables, cutoff);
    await pruneSeries(tables, now);
    await lastPruning.put(tables, stateKey, { at: now });
  });

  deleteReportFilesBefore(project, cutoff);
}
