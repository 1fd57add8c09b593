import type { allocate } from "@watch/allocator";
import type { Tables } from "@watch/store";
import type { Allocation } from "../contracts/run.js";
import type { Agent } from "../project/agent.js";
import type { Project } from "../project/project.js";
import { sumOf } from "../util/lists.js";
import type { BudgetContext } from "./context.js";
import { type AllocatorInput, readInputs } from "./inputs.js";
import { type Ledger, moneyLeftFor, withDefaultCap } from "./ledger.js";
import { readShortfalls } from "./shortfalls.js";

type Decision = ReturnType<typeof allocate>[number];

/** An embedder's allocator may give no more than `admit`, `score` and `reason`. */
export type Ruling = Pick<Decision, "admit" | "reason"> &
  Partial<Decision> &
  Pick<Allocation, "inputs"> & {
    /** What the critical agents are expected to need today. None for one of them. */
    criticalUsd?: number;
  };

/** An agent that wants money now. A finding that its probe has only just seen is not stored yet. */
export interface Applicant {
  agent: Agent;
  hasMajorFinding?: boolean;
}

function inputsOf(
  { goal }: Agent,
  candidate: AllocatorInput["agents"][number] | undefined,
): Allocation["inputs"] {
  const total = (field: "runs" | "useful" | "neutral" | "harmful"): number =>
    sumOf(candidate?.days ?? [], (day) => day[field] ?? 0);

  return {
    weight: goal?.weight ?? 1,
    runs: total("runs"),
    useful: total("useful"),
    neutral: total("neutral"),
    harmful: total("harmful"),
  };
}

/** Whatever any allocator says, a cap refuses once no more than `tooLittleNanoUsd` is left. */
export function refusalByCap(
  project: Project,
  agent: Agent,
  ledger: Ledger,
  tooLittleNanoUsd = 0,
): Ruling | undefined {
  const { nanoUsd, cap } = moneyLeftFor(project, agent, ledger);

  if (nanoUsd > tooLittleNanoUsd) {
    return undefined;
  }

  const budget = cap === "goal_budget" ? "its goal's daily budget" : "the daily budget";
  const isSpent =
    moneyLeftFor(project, agent, { ...ledger, reserved: [] }).nanoUsd <= tooLittleNanoUsd;
  const reason = isSpent
    ? `${budget} is spent`
    : `the rest of ${budget} is reserved by runs that are under way`;

  return { admit: false, code: cap, reason };
}

async function askAllocator(
  context: BudgetContext,
  tables: Tables,
  ledger: Ledger,
  applicants: readonly Applicant[],
): Promise<Map<string, Ruling>> {
  const asking = new Map(applicants.map((applicant) => [applicant.agent.name, applicant]));
  const { input } = await readInputs(context, tables, ledger, new Set(asking.keys()));

  const agents = input.agents.map((candidate) =>
    asking.get(candidate.name)?.hasMajorFinding
      ? { ...candidate, hasOpenMajorFinding: true }
      : candidate,
  );

  const candidates = new Map(agents.map((candidate) => [candidate.name, candidate]));
  const rulings = new Map<string, Ruling>();

  const decisions = context.allocate({ ...input, agents });

  const criticalUsd = sumOf(decisions, ({ agent, plannedRuns = 0, expectedCost = 0 }) => {
    const { critical, budget } = candidates.get(agent) ?? {};

    return critical && plannedRuns > 0 ? Math.max(plannedRuns * expectedCost, budget ?? 0) : 0;
  });

  for (const decision of decisions) {
    const agent = asking.get(decision.agent)?.agent;

    if (agent) {
      rulings.set(agent.name, {
        ...decision,
        inputs: inputsOf(agent, candidates.get(agent.name)),
        criticalUsd: agent.critical ? undefined : criticalUsd,
      });
    }
  }

  return rulings;
}

/** Rules on scheduled runs, giving one ruling for each applicant, in their order. */
export async function decide(
  context: BudgetContext,
  tables: Tables,
  ledger: Ledger,
  applicants: readonly Applicant[],
): Promise<(Ruling & { applicant: Applicant })[]> {
  const isPortfolio = context.project().settings.dailyBudgetUsd !== undefined;
  const rulings = isPortfolio ? await askAllocator(context, tables, ledger, applicants) : undefined;

  const shortfalls = await readShortfalls(tables, ledger.day);

  return applicants.map((applicant) => {
    const { agent } = applicant;
    const allocated = rulings?.get(agent.name) ?? { admit: true, reason: "it is due" };
    const refusal = refusalByCap(
      withDefaultCap(context.project()),
      agent,
      ledger,
      shortfalls.get(agent.name),
    );

    return { ...allocated, ...refusal, applicant };
  });
}
