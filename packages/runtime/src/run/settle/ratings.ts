import type { Tables } from "@watch/store";
import type { Verification } from "../../contracts/run.js";
import { openPullRequests } from "../../records/ratings/pull-requests.js";
import { rateAutomatically } from "../../records/ratings/rate.js";
import { sharedKey } from "../../state/state-table.js";
import type { ActiveRun } from "../active-run.js";

/** The run that earns what this one achieves: for a plan carried out, the one that paid to make it. */
function creditedRunOf(run: ActiveRun): string {
  return run.approves && !run.resume ? run.approves : run.id;
}

export async function rateByVerifier(
  tables: Tables,
  run: ActiveRun,
  after: Verification | undefined,
): Promise<void> {
  if (!after || after.error) {
    return;
  }

  // The approval has rated the plan useful, and the verifier knows better.
  for (const runId of new Set([creditedRunOf(run), run.approves ?? run.id])) {
    await rateAutomatically(tables, {
      runId,
      value: after.passed ? "useful" : "neutral",
      source: "verify",
      note: after.passed ? "the verify command now passes" : "the verify command still fails",
      at: run.now(),
    });
  }
}

export async function trackPullRequests(tables: Tables, run: ActiveRun): Promise<void> {
  const repo = run.project.settings.github?.repo ?? "";

  for (const { number, url } of run.results.pullRequests) {
    await openPullRequests.put(tables, sharedKey(url), {
      repo,
      number,
      runId: creditedRunOf(run),
      checkedAt: 0,
    });
  }
}
