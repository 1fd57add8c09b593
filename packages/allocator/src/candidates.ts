import { hopedValue, scoreOf } from "./score.js";
import { TrackRecord } from "./track-record.js";
import type { Agent, AllocationInput, Goal } from "./types.js";
import { toNano } from "./units.js";

const DEFAULT_RUN_BUDGET_USD = 1;

/** The guess for an agent with neither a budget nor a record, as a share of the most it may get. */
const UNTRIED_COST_SHARE = 0.1;

export interface Candidate {
  agent: Agent;
  goal: Goal | undefined;
  record: TrackRecord;
  score: number;
  costNano: number;
  /** What has to be free before a run may start. Never less than `costNano`. */
  reserveNano: number;
  isDue: boolean;
  /** Runs that it is expected to ask for in the rest of the day. May be a fraction. */
  demand: number;
}

function estimateCost(
  { budget }: Agent,
  { meanCostNano }: TrackRecord,
  capUsd: number,
): Pick<Candidate, "costNano" | "reserveNano"> {
  if (budget != null) {
    const reserveNano = toNano(budget);

    return { costNano: Math.min(meanCostNano ?? reserveNano, reserveNano), reserveNano };
  }

  // It takes whatever remains, so it only needs enough for a usual run.
  const mostNano = toNano(Math.min(DEFAULT_RUN_BUDGET_USD, capUsd || DEFAULT_RUN_BUDGET_USD));
  const costNano = Math.min(meanCostNano ?? Math.ceil(mostNano * UNTRIED_COST_SHARE), mostNano);

  return { costNano, reserveNano: costNano };
}

function slotsLeft(
  { dueAt, intervalMs, remainingRuns }: Agent,
  { now, dayEnd }: AllocationInput,
): number {
  if (dueAt == null) {
    return 0;
  }

  const spanMs = Math.max(0, dayEnd - Math.max(now, dueAt));

  return remainingRuns ?? (intervalMs ? Math.ceil(spanMs / intervalMs) : Math.sign(spanMs));
}

function demandOf(agent: Agent, isDue: boolean, input: AllocationInput): number {
  const dueSlots = Number(isDue);
  const laterSlots = Math.max(0, slotsLeft(agent, input) - dueSlots);
  const laterRuns = laterSlots * (agent.wakeRate ?? 1);

  // However quiet a critical agent has been, one run stays ready for it.
  if (agent.critical && laterSlots > 0) {
    return dueSlots + Math.max(1, Math.ceil(laterRuns));
  }

  return dueSlots + laterRuns;
}

/** By code unit, since a locale would make the order differ between machines. */
function compareText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

function byRank(left: Candidate, right: Candidate): number {
  return (
    Number(right.agent.critical ?? false) - Number(left.agent.critical ?? false) ||
    right.score - left.score ||
    compareText(left.agent.goal ?? "", right.agent.goal ?? "") ||
    compareText(left.agent.name, right.agent.name)
  );
}

/** Every agent, scored: the critical ones first, then the best. */
export function rankCandidates(input: AllocationInput, exploration: number): Candidate[] {
  const goals = new Map<Agent["goal"], Goal>(input.goals.map((goal) => [goal.name, goal]));

  const candidates = input.agents.map((agent): Candidate => {
    const record = new TrackRecord(agent.days, input);
    const goal = goals.get(agent.goal);
    const capUsd = Math.min(input.policy.dailyBudget ?? Infinity, goal?.dailyBudget ?? Infinity);
    const { costNano, reserveNano } = estimateCost(agent, record, capUsd);
    const score = scoreOf(goal?.weight ?? 1, hopedValue(record, exploration), costNano);
    const isDue = agent.dueAt != null && agent.dueAt <= input.now;
    const demand = demandOf(agent, isDue, input);

    return { agent, goal, record, score, costNano, reserveNano, isDue, demand };
  });

  return candidates.sort(byRank);
}
