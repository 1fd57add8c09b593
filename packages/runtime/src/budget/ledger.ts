import type { Tables } from "@watch/store";
import type { Agent } from "../project/agent.js";
import type { Project } from "../project/project.js";
import type { StoreContext } from "../state/context.js";
import { addDays, dayOf, startOfDay } from "../util/calendar.js";
import { sumOf } from "../util/lists.js";
import { toNanoUsd } from "../util/money.js";

const DEFAULT_RUN_BUDGET_USD = 1;
const DEFAULT_DAILY_CAP_USD = 10;
/** What a call of unknown cost counts for under the default cap. An owner's own budget refuses it. */
export const UNPRICED_CALL_USD = 0.05;

interface Entry {
  agent: string;
  goal: string | null;
  costNanoUsd: number;
  hasUnknownCost: boolean;
}

/** The day's money at one moment. */
export interface Ledger {
  now: number;
  day: string;
  dayEnd: number;
  spent: Entry[];
  /** What running runs may still spend. */
  reserved: Entry[];
  /** The calls that count for `UNPRICED_CALL_USD` each. */
  unpricedCalls: number;
}

export async function readLedger(context: StoreContext, tables: Tables): Promise<Ledger> {
  const { timezone, dailyBudgetUsd } = context.project().settings;
  const now = context.clock.now();
  const day = dayOf(now, timezone);
  const spent = await tables.spend.totalsSince(startOfDay(day, timezone));
  const running = await tables.runs.list({ status: "running" });

  return {
    now,
    day,
    dayEnd: startOfDay(addDays(day, 1), timezone),
    spent,
    unpricedCalls:
      dailyBudgetUsd === undefined ? sumOf(spent, ({ unknownCosts }) => unknownCosts) : 0,
    reserved: running
      .filter((run) => run.reservedNanoUsd > run.costNanoUsd)
      .map((run) => ({ ...run, costNanoUsd: run.reservedNanoUsd - run.costNanoUsd })),
  };
}

export function totalNanoUsd(entries: readonly Entry[]): number {
  return sumOf(entries, ({ costNanoUsd }) => costNanoUsd);
}

/** Spent or reserved: by one goal's agents, or by all. */
export function committedNanoUsd(
  { spent, reserved, unpricedCalls }: Ledger,
  goal?: string,
): number {
  const entries = [...spent, ...reserved];

  return goal === undefined
    ? totalNanoUsd(entries) + unpricedCalls * toNanoUsd(UNPRICED_CALL_USD)
    : totalNanoUsd(entries.filter((entry) => entry.goal === goal));
}

/** The project as scheduled runs see it: with a daily cap, even if the owner has set none. */
export function withDefaultCap(project: Project): Project {
  const { dailyBudgetUsd = DEFAULT_DAILY_CAP_USD } = project.settings;

  return { ...project, settings: { ...project.settings, dailyBudgetUsd } };
}

/** What the tighter of the agent's two daily caps still allows. Infinite when it has neither. */
export function moneyLeftFor(
  { settings }: Project,
  { goal }: Agent,
  ledger: Ledger,
): { nanoUsd: number; cap: "daily_budget" | "goal_budget" } {
  const leftOf = (budgetUsd: number | undefined, goalName?: string): number =>
    budgetUsd === undefined
      ? Number.POSITIVE_INFINITY
      : Math.max(0, toNanoUsd(budgetUsd) - committedNanoUsd(ledger, goalName));

  const ofDay = leftOf(settings.dailyBudgetUsd);
  const ofGoal = leftOf(goal?.dailyBudgetUsd, goal?.name);

  return ofGoal < ofDay
    ? { nanoUsd: ofGoal, cap: "goal_budget" }
    : { nanoUsd: ofDay, cap: "daily_budget" };
}

export function runBudgetNanoUsd({ budgetUsd = DEFAULT_RUN_BUDGET_USD }: Agent): number {
  return toNanoUsd(budgetUsd);
}

/** The ledger as it will be once a run of the agent has been funded. */
export function withReservation(project: Project, agent: Agent, ledger: Ledger): Ledger {
  const entry = {
    agent: agent.name,
    goal: agent.goal?.name ?? null,
    costNanoUsd: Math.min(runBudgetNanoUsd(agent), moneyLeftFor(project, agent, ledger).nanoUsd),
    hasUnknownCost: false,
  };

  return { ...ledger, reserved: [...ledger.reserved, entry] };
}
