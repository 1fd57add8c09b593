import type { Slot } from "../agenda/agenda.js";
import type { Agent } from "../project/agent.js";
import { announce } from "../records/alerts/notices.js";
import type { BudgetContext } from "./context.js";
import { decide, refusalByCap } from "./decide.js";
import { noteDecision } from "./holds.js";
import { readLedger, withDefaultCap, withReservation } from "./ledger.js";

interface Scored {
  agent: Agent;
  score: number;
}

function byUrgency(left: Scored, right: Scored): number {
  return Number(right.agent.critical) - Number(left.agent.critical) || right.score - left.score;
}

async function scoresOfAdmitted(
  context: BudgetContext,
  applying: readonly Slot[],
): Promise<Map<string, number>> {
  if (applying.length === 0) {
    return new Map();
  }

  return announce(context, async (notices) => {
    const ledger = await readLedger(context, notices.tables);
    const rulings = await decide(context, notices.tables, ledger, applying);

    for (const ruling of rulings) {
      await noteDecision(notices, ruling.applicant.agent, ruling, ledger);
    }

    const admitted = rulings
      .filter((ruling) => ruling.admit)
      .map(({ applicant, score = 0 }) => ({ agent: applicant.agent, score }))
      .sort(byUrgency);

    const scores = new Map<string, number>();
    const project = withDefaultCap(context.project());
    let planned = ledger;

    // An agent with no budget reserves all that is left. Those behind it stay due until it ends.
    for (const { agent, score } of admitted) {
      if (!refusalByCap(project, agent, planned)) {
        scores.set(agent.name, score);
        planned = withReservation(project, agent, planned);
      }
    }

    return scores;
  });
}

/** The due slots that may start, most urgent first. A refused one stays due, and leaves no run. */
export async function admit(context: BudgetContext, due: readonly Slot[]): Promise<Slot[]> {
  const scores = await scoresOfAdmitted(
    context,
    due.filter(({ startsFree }) => !startsFree),
  );
  const scored = ({ agent }: Slot): Scored => ({ agent, score: scores.get(agent.name) ?? 0 });

  return due
    .filter((slot) => scores.has(slot.agent.name) || slot.startsFree)
    .sort((left, right) => byUrgency(scored(left), scored(right)) || left.dueAt - right.dueAt);
}
