import type { Tables } from "@watch/store";
import type { BudgetContext } from "../../budget/context.js";
import { decide, type Ruling, refusalByCap } from "../../budget/decide.js";
import { noteDecision } from "../../budget/holds.js";
import {
  type Ledger,
  moneyLeftFor,
  readLedger,
  runBudgetNanoUsd,
  withDefaultCap,
} from "../../budget/ledger.js";
import { notePrompt } from "../../budget/relevance.js";
import type { Allocation } from "../../contracts/run.js";
import { Notices } from "../../records/alerts/notices.js";
import { updateDetails } from "../../state/run-record.js";
import { SECOND_MS, sleep } from "../../util/clock.js";
import { formatNanoUsd, toNanoUsd, toUsd } from "../../util/money.js";
import { type ActiveRun, assertStillRunning } from "../active-run.js";

const ASK_AGAIN_AFTER_MS = SECOND_MS;

/** The share of a run's time that it may spend waiting for money. */
const WAIT_SHARE = 0.5;

const MONEY_CODES: readonly Ruling["code"][] = ["daily_budget", "goal_budget", "held_back"];

interface Funding {
  allocation: Allocation;
  /** It was refused, but other runs have reserved money that may yet come back. */
  mayChange: boolean;
}

/** The allocator chooses between scheduled runs. Every run is bound by the day's caps. */
async function rule(
  context: BudgetContext,
  run: ActiveRun,
  tables: Tables,
  ledger: Ledger,
): Promise<Ruling> {
  const { agent, results } = run;

  if (!run.kind.isUnattended) {
    return (
      refusalByCap(context.project(), agent, ledger) ?? {
        admit: true,
        reason: "the owner asked for it",
      }
    );
  }

  const hasMajorFinding = [...results.sightings.values()].some(
    ({ severity }) => severity === "major",
  );
  const [ruling] = await decide(context, tables, ledger, [{ agent, hasMajorFinding }]);

  return ruling as Ruling;
}

/** An agent with no budget of its own would take the whole day's, the critical agents' included. */
function wantedNanoUsdOf({ project, agent }: ActiveRun, ruling: Ruling, ledger: Ledger): number {
  const { criticalUsd, expectedCost = 0 } = ruling;

  if (agent.budgetUsd !== undefined || !criticalUsd) {
    return runBudgetNanoUsd(agent);
  }

  const dayNanoUsd = moneyLeftFor(project, { ...agent, goal: undefined }, ledger).nanoUsd;
  const spareNanoUsd = Math.max(dayNanoUsd - toNanoUsd(criticalUsd), toNanoUsd(expectedCost));

  return Math.min(runBudgetNanoUsd(agent), spareNanoUsd);
}

function toAllocation(run: ActiveRun, ruling: Ruling, ledger: Ledger): Allocation {
  const { agent, kind } = run;
  const project = kind.isUnattended ? withDefaultCap(run.project) : run.project;
  const leftNanoUsd = moneyLeftFor(project, agent, ledger).nanoUsd;
  const wantedNanoUsd = wantedNanoUsdOf(run, ruling, ledger);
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
function tryToFund(context: BudgetContext, run: ActiveRun): Promise<Funding> {
  const { agent } = run;

  return run.persist(async (tables) => {
    await assertStillRunning(tables, run);
    await tables.runs.update(run.id, { reservedNanoUsd: 0 });

    const ledger = await readLedger(context, tables);
    const ruling = await rule(context, run, tables, ledger);
    const decided = toAllocation(run, ruling, ledger);

    await updateDetails(tables, run.id, { allocation: decided });

    if (ruling.admit) {
      await tables.runs.update(run.id, {
        funded: true,
        reservedNanoUsd: toNanoUsd(decided.reserved_usd),
      });
    }

    if (ruling.admit && !run.kind.isOneOff) {
      await notePrompt(tables, agent);
    }

    if (run.kind.isUnattended) {
      const notices = new Notices(context, tables);

      await noteDecision(notices, agent, ruling, ledger);
      await notices.send();
    }

    const lacksMoney = MONEY_CODES.includes(ruling.code);

    return { allocation: decided, mayChange: lacksMoney && ledger.reserved.length > 0 };
  });
}

/**
 * A scheduled run has used up its slot by now, so it waits for money that others only reserve.
 * One with a probe does not: its findings must go out, and its next run asks again.
 */
export async function fund(context: BudgetContext, run: ActiveRun): Promise<Allocation> {
  const { agent, signal } = run;
  const mayWait = run.kind.isUnattended && !agent.probe;
  const giveUpAt = Date.now() + (mayWait ? agent.timeoutMs * WAIT_SHARE : 0);
  let funding = await tryToFund(context, run);

  while (funding.mayChange && Date.now() < giveUpAt) {
    await sleep(ASK_AGAIN_AFTER_MS, signal);
    signal.throwIfAborted();
    funding = await tryToFund(context, run);
  }

  run.emit({ type: "allocation", allocation: funding.allocation });

  return funding.allocation;
}
