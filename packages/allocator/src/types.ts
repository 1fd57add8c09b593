// Money is in US dollars and times are epoch milliseconds.

export interface Policy {
  /** Without it there is no portfolio: every due agent is admitted. */
  dailyBudget?: number | null;
  /** The benefit of the doubt in a score, and the share of the day open to trials. Default 0.15. */
  exploration?: number;
  /** How many runs may await a rating at a time. Default 5. */
  maxUnrated?: number;
  /** This many plans that await approval hold the portfolio. Default 3. */
  maxPending?: number;
}

export interface Goal {
  name: string;
  /** Default 1. */
  weight?: number;
  dailyBudget?: number | null;
  /** Spend and reservations. Default: the cost in its agents' rows for today. */
  spentToday?: number;
}

/** An agent's funded runs on one day. A day may have several rows, in any order. */
export interface AgentDay {
  start: number;
  /** All of them: rated, unrated, failed and quiet. */
  runs: number;
  cost: number;
  useful: number;
  neutral: number;
  harmful: number;
  /** Failed runs without a rating. They count against the agent. */
  errors?: number;
  /** Runs that need no rating. They count neither way, but their cost informs the mean. */
  quiet?: number;
  /** From 0 to 1: how much of this row applies to the agent's present prompt. Default 1. */
  relevance?: number;
}

export interface Agent {
  name: string;
  /** Without a goal, or with one that is not listed, the weight is 1. */
  goal?: string | null;
  /** What a run reserves. Without it a run gets $1, or what remains if that is less. */
  budget?: number | null;
  /** Absent or null for a manual agent. */
  dueAt?: number | null;
  intervalMs?: number | null;
  days: readonly AgentDay[];
  /** Its expected day is reserved first, and review debt never holds it. */
  critical?: boolean;
  /** Its runs that await a rating. */
  unrated?: number;
  /** Its plans that await approval. */
  pending?: number;
  /** Review debt never holds such an agent. */
  hasOpenMajorFinding?: boolean;
  /** Slots left today, one that is due now included. Takes the place of `intervalMs`. */
  remainingRuns?: number;
  /** From 0 to 1: the share of its slots that need money. Default 1. A due slot counts whole. */
  wakeRate?: number;
}

export interface AllocationInput {
  now: number;
  dayEnd: number;
  policy: Policy;
  goals: readonly Goal[];
  agents: readonly Agent[];
  /** All spend and reservations today. Default: that of the goals and of the goal-less agents. */
  spentToday?: number;
  /** All runs that await a rating. Default: the sum over `agents`. */
  unrated?: number;
  /** Since when runs have awaited a rating with none given. After 3 days it holds the portfolio. */
  unansweredSince?: number | null;
  /** All plans that await approval. Default: the sum over `agents`. */
  pending?: number;
}

export type DecisionCode =
  | "admitted"
  | "manual"
  | "not_due"
  | "daily_budget"
  | "goal_budget"
  | "held_back"
  | "unrated_output"
  | "max_unrated"
  | "max_pending"
  | "harmful";

export interface Decision {
  agent: string;
  admit: boolean;
  /** Weighted useful outcomes that a dollar is expected to buy. */
  score: number;
  /** For people. It holds no running total, so it changes only when the cause does. */
  reason: string;
  code: DecisionCode;
  /** Of one run. */
  expectedCost: number;
  /** Runs that the plan for the rest of the day funds, one that is admitted now included. */
  plannedRuns: number;
}

export type Allocator = (input: AllocationInput) => Decision[];
