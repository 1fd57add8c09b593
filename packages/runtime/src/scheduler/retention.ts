import { DAY_MS } from "../clock.js";
import { resolveOrphanedFindings } from "../findings/orphans.js";
import type { Runtime } from "../runtime.js";
import { deleteReportFilesBefore } from "../settle/report-file.js";
import { defineShelf } from "../state/shelf.js";
import { deleteButtonsBefore } from "../talk/buttons.js";

const lastPruning = defineShelf<{ at: number }>("pruning");

/** Once a day, drops transcripts and reports past `retention`. Runs, spend and ratings stay. */
export async function pruneIfDue(runtime: Runtime): Promise<void> {
  const { store, host, clock } = runtime;
  const project = runtime.project();
  const place = { host, name: "daily" };
  const now = clock.now();
  const cutoff = now - project.settings.retentionMs;

  if (Math.abs(now - ((await lastPruning.get(store, place))?.at ?? 0)) < DAY_MS) {
    return;
  }

  await store.transaction(async (tables) => {
    await tables.events.deleteBefore(cutoff);
    await tables.runs.clearResultsBefore(cutoff, { exceptTrigger: "import" });
    await tables.outbox.deleteBefore("sent", cutoff);
    await tables.outbox.deleteBefore("refused", cutoff);
    await tables.findings.deleteBefore("resolved", cutoff);
    await deleteButtonsBefore(
      tables,
      now - Math.max(project.settings.retentionMs, project.settings.planTtlMs),
    );
    await resolveOrphanedFindings(runtime, tables);
    await lastPruning.put(tables, place, { at: now });
  });

  deleteReportFilesBefore(project, cutoff);
}
