import type { allocate } from "@watch/allocator";
import type { RunTally, Tables } from "@watch/store";
import { readAgenda, type Slot } from "../agenda/agenda.js";
import { type Roster, readRoster } from "../agenda/hosts.js";
import { countSlots, typicalGapMs } from "../agenda/schedule.js";
import { listPlans } from "../records/plans/plan.js";
import { readUnansweredSince } from "../records/ratings/unanswered.js";
import { type RunStats, runStats } from "../state/agent-state.js";
import type { StoreContext } from "../state/context.js";
import { agentKeyOf } from "../state/state-table.js";
import { addDays, startOfDay } from "../util/calendar.js";
import { groupBy, sumOf } from "../util/lists.js";
import { toUsd } from "../util/money.js";
import { committedNanoUsd, type Ledger } from "./ledger.js";
import { type Revision, relevanceOf, revisions } from "./relevance.js";

/** Ratings have long faded by then. */
const HISTORY_DAYS = 60;

/** Far above any sensible `max_unrated`. */
export const MAX_COUNTED_UNRATED = 500;

export type AllocatorInput = Parameters<typeof allocate>[0];
type Candidate = AllocatorInput["agents"][number];

export interface Demand {
  slot: Slot;
  /** How many live hosts will run it. With none, no money is held for it. */
  hosts: number;
}

export interface Inputs {
  input: AllocatorInput & { unrated: number; pending: number };
  /** The funded runs that the input was made from, by agent. */
  history: Map<string, RunTally[]>;
  /** The slot that each agent's demand was worked out from. */
  demands: Map<string, Demand>;
}

function toDay(tally: RunTally, relevance: number, timezone: string): Candidate["days"][number] {
  const { runs, rating, status, verdict } = tally;
  const runsIf = (condition: boolean): number => (condition ? runs : 0);
  const isError = rating === null && status === "error";

  return {
    start: startOfDay(tally.day, timezone),
    runs,
    cost: toUsd(tally.costNanoUsd),
    useful: runsIf(rating === "useful"),
    neutral: runsIf(rating === "neutral"),
    harmful: runsIf(rating === "harmful"),
    errors: runsIf(isError),
    quiet: runsIf(rating === null && !isError && verdict === "all_clear"),
    relevance,
  };
}

function hostsRunning({ agent, host }: Slot, roster: Roster, thisHost: string): number {
  const live = roster.hosts.filter(({ roles }) => roles.length > 0).map(({ name }) => name);

  if (agent.host === "all") {
    return Math.max(1, live.length);
  }

  return Number([thisHost, "any", ...live].includes(host));
}

/** One that starts free needs money only when its look calls for it, or `max_quiet` has passed. */
function pace(
  { slot: { agent, schedule, dueAt, startsFree }, hosts }: Demand,
  stats: RunStats | undefined,
  ledger: Ledger,
  isAsking: boolean,
): Pick<Candidate, "dueAt" | "intervalMs" | "remainingRuns" | "wakeRate"> {
  const { now, dayEnd } = ledger;
  const intervalMs = typicalGapMs(schedule, now);

  if (hosts === 0 && !isAsking) {
    return { dueAt: Math.max(dueAt, dayEnd), intervalMs, remainingRuns: 0 };
  }

  const nextAt = startsFree ? Math.max(dueAt, now + 1) : dueAt;
  const firstAt = isAsking ? now : nextAt;
  const isCounted = schedule.kind === "cron" || hosts > 1;
  const overdueRate = agent.probe ? intervalMs / agent.maxQuietMs : 0;

  return {
    dueAt: firstAt,
    intervalMs,
    remainingRuns: isCounted
      ? countSlots(schedule, Math.max(firstAt, now), dayEnd) * Math.max(1, hosts)
      : undefined,
    wakeRate: startsFree ? Math.min(1, (stats?.wakeRate ?? 0) + overdueRate) : undefined,
  };
}

/** The allocator's view of the store. `asking` are the agents that want money this instant. */
export async function readInputs(
  context: StoreContext,
  tables: Tables,
  ledger: Ledger,
  asking: ReadonlySet<string>,
): Promise<Inputs> {
  const { settings, goals } = context.project();
  const byAgent = <Item extends { agent: string }>(items: Item[]): Map<string, Item[]> =>
    groupBy(items, ({ agent }) => agent);

  const agenda = await readAgenda(context, tables, ledger.now);
  const history = byAgent(
    await tables.runs.tally({ funded: true, sinceDay: addDays(ledger.day, -HISTORY_DAYS) }),
  );
  const unrated = byAgent(
    await tables.runs.list({ awaitsRating: true, limit: MAX_COUNTED_UNRATED }),
  );
  const pending = byAgent(await listPlans(tables, { state: "pending" }));
  const findings = byAgent(await tables.findings.list({ states: ["open"] }));
  const knownRevisions = new Map<string, Revision[]>(
    (await revisions.list(tables)).map(({ name, value }) => [name, value]),
  );
  const knownStats = groupBy(await runStats.list(tables), ({ name }) => name);

  const roster = await readRoster(context, tables);

  const demands = new Map(
    agenda
      .filter(({ agent, isPaused }) => agent.prompt && (!isPaused || asking.has(agent.name)))
      .map((slot) => [slot.agent.name, { slot, hosts: hostsRunning(slot, roster, context.host) }]),
  );

  const agents = [...demands.values()].map((demand): Candidate => {
    const { slot } = demand;
    const { agent } = slot;
    const { name, host } = agentKeyOf(agent, slot.host);
    const stats = knownStats.get(name)?.find((entry) => entry.host === host)?.value;

    return {
      name,
      goal: agent.goal?.name,
      budget: agent.budgetUsd,
      critical: agent.critical,
      unrated: unrated.get(name)?.length ?? 0,
      pending: pending.get(name)?.length ?? 0,
      hasOpenMajorFinding: findings.get(name)?.some(({ severity }) => severity === "major"),
      ...pace(demand, stats, ledger, asking.has(name)),
      days: (history.get(name) ?? []).map((tally) =>
        toDay(
          tally,
          relevanceOf(agent, knownRevisions.get(name) ?? [], tally.revision),
          settings.timezone,
        ),
      ),
    };
  });

  const input = {
    now: ledger.now,
    dayEnd: ledger.dayEnd,
    spentToday: toUsd(committedNanoUsd(ledger)),
    unrated: sumOf(agents, (agent) => agent.unrated ?? 0),
    unansweredSince: await readUnansweredSince(tables),
    pending: sumOf(agents, (agent) => agent.pending ?? 0),
    policy: {
      dailyBudget: settings.dailyBudgetUsd,
      exploration: settings.exploration,
      maxUnrated: settings.maxUnrated,
      maxPending: settings.maxPending,
    },
    goals: goals.map(({ name, weight, dailyBudgetUsd }) => ({
      name,
      weight,
      dailyBudget: dailyBudgetUsd,
      spentToday: toUsd(committedNanoUsd(ledger, name)),
    })),
    agents,
  };

  return { input, history, demands };
}
