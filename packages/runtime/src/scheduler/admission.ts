import { announce } from "../alerts/notices.js";
import { decide } from "../portfolio/decide.js";
import { noteDecision } from "../portfolio/holds.js";
import { readLedger } from "../portfolio/ledger.js";
import type { Runtime } from "../runtime.js";
import type { Slot } from "./agenda.js";

/** A probe is free, so its agent runs first and asks for money only if it needs the model. */
function needsMoneyToStart({ agent }: Slot, runtime: Runtime): boolean {
  const budgets = [runtime.project().settings.dailyBudgetUsd, agent.goal?.dailyBudgetUsd];

  return !agent.probe && budgets.some((budget) => budget !== undefined);
}

async function scoresOfAdmitted(
  runtime: Runtime,
  applying: readonly Slot[],
): Promise<Map<string, number>> {
  if (applying.length === 0) {
    return new Map();
  }

  return announce(runtime, async (notices) => {
    const ledger = await readLedger(runtime, notices.tables);
    const rulings = await decide(runtime, notices.tables, ledger, applying);
    const scores = new Map<string, number>();

    for (const ruling of rulings) {
      const { agent } = ruling.applicant;

      await noteDecision(notices, agent, ruling, ledger);

      if (ruling.admit) {
        scores.set(agent.name, ruling.score ?? 0);
      }
    }

    return scores;
  });
}

/** The due slots that may start, most urgent first. A refused one stays due, and leaves no run. */
export async function admit(runtime: Runtime, due: readonly Slot[]): Promise<Slot[]> {
  const scores = await scoresOfAdmitted(
    runtime,
    due.filter((slot) => needsMoneyToStart(slot, runtime)),
  );
  const scoreOf = ({ agent }: Slot): number => scores.get(agent.name) ?? 0;

  return due
    .filter((slot) => scores.has(slot.agent.name) || !needsMoneyToStart(slot, runtime))
    .sort(
      (left, right) =>
        Number(right.agent.critical) - Number(left.agent.critical) ||
        scoreOf(right) - scoreOf(left) ||
        left.dueAt - right.dueAt,
    );
}
