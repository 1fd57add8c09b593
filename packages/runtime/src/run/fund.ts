import type { Tables } from "@watch/store";
import { Notices } from "../alerts/notices.js";
import { formatNanoUsd, toNanoUsd, toUsd } from "../money.js";
import { decide, type Ruling, refusalByCap } from "../portfolio/decide.js";
import { noteDecision } from "../portfolio/holds.js";
import { type Ledger, moneyLeftFor, readLedger, runBudgetNanoUsd } from "../portfolio/ledger.js";
import { notePrompt } from "../portfolio/relevance.js";
import type { Allocation } from "../views/run.js";
import { type ActiveRun, assertStillRunning, updateDetails } from "./active-run.js";

/** The allocator chooses between scheduled runs. Every run is bound by the day's caps. */
async function rule(run: ActiveRun, tables: Tables, ledger: Ledger): Promise<Ruling> {
  const { runtime, agent, notebook } = run;

  if (run.trigger !== "schedule") {
    return (
      refusalByCap(runtime, agent, ledger) ?? { admit: true, reason: "the owner asked for it" }
    );
  }

  const hasMajorFinding = [...notebook.sightings.values()].some(
    ({ severity }) => severity === "major",
  );
  const [ruling] = await decide(runtime, tables, ledger, [{ agent, hasMajorFinding }]);

  return ruling as Ruling;
}

function toAllocation(run: ActiveRun, ruling: Ruling, ledger: Ledger): Allocation {
  const { project, agent } = run;
  const leftNanoUsd = moneyLeftFor(project, agent, ledger).nanoUsd;
  const wantedNanoUsd = runBudgetNanoUsd(agent);
  const isCut = ruling.admit && leftNanoUsd < wantedNanoUsd;

  return {
    admitted: ruling.admit,
    score: ruling.score ?? null,
    reason: isCut ? `${ruling.reason}; ${formatNanoUsd(leftNanoUsd)} is left today` : ruling.reason,
    reserved_usd: ruling.admit ? toUsd(Math.min(wantedNanoUsd, leftNanoUsd)) : 0,
    estimated_cost_usd: ruling.expectedCost ?? null,
    remaining_usd_before: Number.isFinite(leftNanoUsd) ? toUsd(leftNanoUsd) : null,
    inputs: ruling.inputs,
  };
}

/** Decides and reserves in one transaction, so that no two runs are given the same dollar. */
export async function fund(run: ActiveRun): Promise<Allocation> {
  const { runtime, agent } = run;

  const allocation = await run.persist(async (tables) => {
    await assertStillRunning(tables, run);
    await tables.runs.update(run.id, { reservedNanoUsd: 0 });

    const ledger = await readLedger(runtime, tables);
    const ruling = await rule(run, tables, ledger);
    const decided = toAllocation(run, ruling, ledger);

    await updateDetails(tables, run.id, { allocation: decided });

    if (ruling.admit) {
      await tables.runs.update(run.id, {
        funded: true,
        reservedNanoUsd: toNanoUsd(decided.reserved_usd),
      });
    }

    if (ruling.admit && !run.adHoc) {
      await notePrompt(tables, agent);
    }

    if (run.trigger === "schedule") {
      const notices = new Notices(runtime, tables);

      await noteDecision(notices, agent, ruling, ledger);
      await notices.send();
    }

    return decided;
  });

  run.emit({ type: "allocation", allocation });

  return allocation;
}
