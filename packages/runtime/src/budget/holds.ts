import { z } from "zod";
import type { Allocation } from "../contracts/run.js";
import type { Agent } from "../project/agent.js";
import type { Project } from "../project/project.js";
import { standingConditions } from "../records/alerts/conditions.js";
import { agentCondition, budgetCondition, parseCondition } from "../records/alerts/kinds.js";
import type { Notices } from "../records/alerts/notices.js";
import { defineState, SHARED, sharedKey } from "../state/state-table.js";
import { dayOf } from "../util/calendar.js";
import { formatNanoUsd, formatUsd } from "../util/money.js";
import type { Ruling } from "./decide.js";
import {
  committedNanoUsd,
  type Ledger,
  moneyLeftFor,
  readLedger,
  UNPRICED_CALL_USD,
  withDefaultCap,
} from "./ledger.js";

const REMEDIES: Partial<Record<NonNullable<Ruling["code"]>, string>> = {
  unrated_output: "Rate it with `watchd rate`.",
  max_unrated: "Rate the waiting runs with `watchd rate`.",
  max_pending: "Decide the plans in `watchd pending`.",
  harmful: "Rewrite its prompt, or run it by hand and rate the result.",
};

/** Why the allocator last refused an agent, until it is admitted again. */
export const holds = defineState("hold", z.object({ reason: z.string(), at: z.number() }));

function budgetUsdOf(project: Project, goal: string | undefined): number | undefined {
  const { settings, goals } = withDefaultCap(project);

  return goal ? goals.find(({ name }) => name === goal)?.dailyBudgetUsd : settings.dailyBudgetUsd;
}

/** A spent budget stands for as long as its day and its amount do. */
function termsOf(project: Project, goal: string | undefined, now: number): string {
  return `${dayOf(now, project.settings.timezone)} ${budgetUsdOf(project, goal)}`;
}

async function announceSpent(
  notices: Notices,
  agent: Agent,
  goal: string | undefined,
  ledger: Ledger,
): Promise<void> {
  const project = notices.context.project();
  const budget = formatUsd(budgetUsdOf(project, goal) ?? 0);
  const spent = formatNanoUsd(committedNanoUsd(ledger, goal));
  const whose = goal ? `The daily budget of the goal ${goal}` : "The daily budget";
  const isDefault = !goal && project.settings.dailyBudgetUsd === undefined;
  const remedy = isDefault
    ? " That is the default for scheduled runs: set `daily_budget` to change it."
    : "";
  const guess =
    isDefault && ledger.unpricedCalls > 0
      ? ` Each call to a model with no known price counted as ${formatUsd(UNPRICED_CALL_USD)}: give its price under \`prices\`.`
      : "";

  await notices.raise(budgetCondition(goal), {
    text: `${whose} is spent (${spent} of ${budget}): too little is left for ${agent.name}. Probes carry on.${remedy}${guess}`,
    causes: [termsOf(project, goal, ledger.now)],
  });
}

/** For a run that stopped for lack of money. Announces a spent day, and gives whether that was why. */
export async function announceIfDaySpent(
  notices: Notices,
  agent: Agent,
  { reserved_usd: reservedUsd, remaining_usd_before: leftUsd }: Allocation,
): Promise<boolean> {
  const ledger = await readLedger(notices.context, notices.tables);
  const project = notices.context.project();
  const { cap } = moneyLeftFor(withDefaultCap(project), agent, ledger);
  const goal = cap === "goal_budget" ? agent.goal?.name : undefined;

  // What other runs have reserved mostly comes back. One that got the whole day's needs a larger budget.
  const isSpent =
    leftUsd !== null &&
    reservedUsd >= leftUsd &&
    ledger.reserved.length <= 1 &&
    leftUsd < (budgetUsdOf(project, goal) ?? 0);

  if (isSpent) {
    await announceSpent(notices, agent, goal, ledger);
  }

  return isSpent;
}

/** No new day helps an agent whose run needs more than a whole day's budget. */
function oversizeOf(project: Project, agent: Agent): string | undefined {
  const caps = [project.settings.dailyBudgetUsd, agent.goal?.dailyBudgetUsd];
  const capUsd = Math.min(...caps.filter((cap) => cap !== undefined));

  return capUsd > 0 && (agent.budgetUsd ?? 0) > capUsd
    ? `Lower its budget, which is more than the whole day's ${formatUsd(capUsd)}.`
    : undefined;
}

async function endHeld(notices: Notices, { name }: Agent): Promise<void> {
  await notices.end(
    agentCondition("held", sharedKey(name)),
    `${name} is no longer held for review.`,
  );
}

/** Stores a refusal's reason when it changes, and announces what the owner can do something about. */
export async function noteDecision(
  notices: Notices,
  agent: Agent,
  ruling: Ruling,
  ledger: Ledger,
): Promise<void> {
  const { tables } = notices;
  const { admit, code, reason } = ruling;
  const stateKey = sharedKey(agent.name);
  const before = await holds.get(tables, stateKey);
  const lacksMoney = code === "daily_budget" || code === "goal_budget";
  const remedy = lacksMoney ? oversizeOf(notices.context.project(), agent) : code && REMEDIES[code];

  if (admit && before) {
    await holds.delete(tables, stateKey);
  } else if (!admit && before?.reason !== reason) {
    await holds.put(tables, stateKey, { reason, at: ledger.now });
  }

  if (remedy) {
    await notices.raise(agentCondition("held", stateKey), {
      text: `${agent.name} is held: ${reason}. ${remedy}`,
    });
  } else {
    await endHeld(notices, agent);
  }

  // Money that is only reserved mostly comes back within minutes.
  if (lacksMoney && !remedy && ledger.reserved.length === 0) {
    await announceSpent(
      notices,
      agent,
      code === "goal_budget" ? agent.goal?.name : undefined,
      ledger,
    );
  }
}

/** An agent that has looked, and needs no model, no longer asks for what it was refused. */
export async function dropHold(notices: Notices, agent: Agent): Promise<void> {
  const stateKey = sharedKey(agent.name);

  if (await holds.get(notices.tables, stateKey)) {
    await holds.delete(notices.tables, stateKey);
    await endHeld(notices, agent);
  }
}

/** Ends each spent budget whose day has turned, or whose amount the owner has changed. */
export async function endSpentBudgets(notices: Notices): Promise<void> {
  const { context, tables } = notices;

  for (const condition of await standingConditions(tables, SHARED)) {
    const { kind, subject: goal } = parseCondition(condition);

    if (
      kind === "budget" &&
      !condition.causes.includes(termsOf(context.project(), goal, context.clock.now()))
    ) {
      await notices.end(
        condition,
        `The daily budget${goal && ` of the goal ${goal}`} has money again.`,
      );
    }
  }
}
