import type { Agent, AllocationInput } from "./types.js";

function refuse(owner: string, field: string, expected: string, value: unknown): never {
  throw new RangeError(`${field} of ${owner} must be ${expected}, not ${String(value)}.`);
}

function requireTime(owner: string, field: string, value: number): void {
  if (!Number.isFinite(value)) {
    refuse(owner, field, "a time in epoch milliseconds", value);
  }
}

function requireAmount(owner: string, field: string, value: number): void {
  if (!(Number.isFinite(value) && value >= 0)) {
    refuse(owner, field, "a finite number of 0 or more", value);
  }
}

function requireShare(owner: string, field: string, value: number): void {
  if (!(value >= 0 && value <= 1)) {
    refuse(owner, field, "from 0 to 1", value);
  }
}

function checkAmounts<Field extends string>(
  owner: string,
  source: { [Name in NoInfer<Field>]?: number | null },
  fields: Field[],
): void {
  for (const field of fields) {
    requireAmount(owner, field, source[field] ?? 0);
  }
}

function requireDistinct(kind: string, items: readonly { name: string }[]): void {
  const names = new Set<string>();

  for (const { name } of items) {
    if (names.has(name)) {
      throw new RangeError(`Two ${kind} are named "${name}".`);
    }

    names.add(name);
  }
}

function validateAgent(agent: Agent): void {
  const owner = `agent "${agent.name}"`;

  checkAmounts(owner, agent, ["budget", "intervalMs", "unrated", "pending", "remainingRuns"]);
  requireTime(owner, "dueAt", agent.dueAt ?? 0);
  requireShare(owner, "wakeRate", agent.wakeRate ?? 1);

  for (const day of agent.days) {
    requireTime(owner, "days[].start", day.start);
    requireAmount(owner, "days[].runs", day.runs);
    requireAmount(owner, "days[].cost", day.cost);
    requireAmount(owner, "days[].useful", day.useful);
    requireAmount(owner, "days[].neutral", day.neutral);
    requireAmount(owner, "days[].harmful", day.harmful);
    requireAmount(owner, "days[].errors", day.errors ?? 0);
    requireAmount(owner, "days[].quiet", day.quiet ?? 0);
    requireShare(owner, "days[].relevance", day.relevance ?? 1);
  }
}

/** A NaN passes every "is it over?" test, so it must never reach a budget. */
export function validate(input: AllocationInput): void {
  requireTime("the input", "now", input.now);
  requireTime("the input", "dayEnd", input.dayEnd);
  requireTime("the input", "unansweredSince", input.unansweredSince ?? 0);
  checkAmounts("the input", input, ["spentToday", "unrated", "pending"]);
  checkAmounts("the policy", input.policy, [
    "dailyBudget",
    "exploration",
    "maxUnrated",
    "maxPending",
  ]);
  requireDistinct("goals", input.goals);
  requireDistinct("agents", input.agents);

  for (const goal of input.goals) {
    checkAmounts(`goal "${goal.name}"`, goal, ["weight", "dailyBudget", "spentToday"]);
  }

  for (const agent of input.agents) {
    validateAgent(agent);
  }
}
