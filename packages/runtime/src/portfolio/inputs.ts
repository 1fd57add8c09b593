import type { allocate } from "@watch/allocator";
import type { RunTally, Tables } from "@watch/store";
import { addDays, startOfDay } from "../calendar.js";
import { groupBy, sumOf } from "../lists.js";
import { toUsd } from "../money.js";
import { listPlans } from "../plans/plan.js";
import type { Runtime } from "../runtime.js";
import { readAgenda, type Slot } from "../scheduler/agenda.js";
import { countSlots, typicalGapMs } from "../scheduler/schedule.js";
import { type Track, tracks } from "../state/agent-state.js";
import { placeOf } from "../state/shelf.js";
import { committedNanoUsd, type Ledger } from "./ledger.js";
import { type Revision, relevanceOf, revisions } from "./relevance.js";

/** Ratings have long faded by then. */
const HISTORY_DAYS = 60;

/** Far above any sensible `max_unrated`. */
export const MAX_COUNTED_UNRATED = 500;

export type AllocatorInput = Parameters<typeof allocate>[0];
type Candidate = AllocatorInput["agents"][number];

export interface Inputs {
  input: AllocatorInput & { unrated: number; pending: number };
  /** The funded runs that the input was made from, by agent. */
  history: Map<string, RunTally[]>;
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

/** A probe agent needs money only when its probe finds something, and once per `max_quiet`. */
function pace(
  { agent, schedule, dueAt }: Slot,
  track: Track | undefined,
  ledger: Ledger,
  isAsking: boolean,
): Pick<Candidate, "dueAt" | "intervalMs" | "remainingRuns" | "wakeRate"> {
  const { now, dayEnd } = ledger;
  const intervalMs = typicalGapMs(schedule, now);
  const nextAt = agent.probe ? Math.max(dueAt, now + 1) : dueAt;
  const firstAt = isAsking ? now : nextAt;

  return {
    dueAt: firstAt,
    intervalMs,
    remainingRuns:
      schedule.kind === "cron" ? countSlots(schedule, Math.max(firstAt, now), dayEnd) : undefined,
    wakeRate: agent.probe
      ? Math.min(1, (track?.wakeRate ?? 0) + intervalMs / agent.maxQuietMs)
      : undefined,
  };
}

/** The allocator's view of the store. `asking` are the agents that want money this instant. */
export async function readInputs(
  runtime: Runtime,
  tables: Tables,
  ledger: Ledger,
  asking: ReadonlySet<string>,
): Promise<Inputs> {
  const { settings, goals } = runtime.project();
  const byAgent = <Item extends { agent: string }>(items: Item[]): Map<string, Item[]> =>
    groupBy(items, ({ agent }) => agent);

  const agenda = await readAgenda(runtime, tables, ledger.now);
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
  const knownTracks = groupBy(await tracks.list(tables), ({ name }) => name);

  const agents = agenda
    .filter(({ agent, isPaused }) => agent.prompt && (!isPaused || asking.has(agent.name)))
    .map((slot): Candidate => {
      const { agent } = slot;
      const { name, host } = placeOf(agent, slot.host);
      const track = knownTracks.get(name)?.find((entry) => entry.host === host)?.value;

      return {
        name,
        goal: agent.goal?.name,
        budget: agent.budgetUsd,
        critical: agent.critical,
        unrated: unrated.get(name)?.length ?? 0,
        pending: pending.get(name)?.length ?? 0,
        hasOpenMajorFinding: findings.get(name)?.some(({ severity }) => severity === "major"),
        ...pace(slot, track, ledger, asking.has(name)),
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

  return { input, history };
}
