import type { Tables } from "@watch/store";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../clock.js";
import type { Agent, Schedule } from "../project/agent.js";
import type { Runtime } from "../runtime.js";
import { tracks } from "../state/agent-state.js";
import { defineShelf, type Place, placeOf, SHARED } from "../state/shelf.js";
import { retryAt } from "./backoff.js";
import { readPauses } from "./pauses.js";
import { nextSlot, typicalGapMs } from "./schedule.js";

const LONGEST_BACKOFF_MS = HOUR_MS;

interface StoredSlot {
  /** The schedule that it was worked out from. */
  terms: string;
  dueAt: number;
  /** When it was written: at the last run, or when the agent was first seen. */
  setAt: number;
}

/** An agent's next scheduled run. */
export interface Slot {
  agent: Agent;
  schedule: Schedule;
  /** Where it is stored. */
  place: Place;
  /** Back-off included. */
  dueAt: number;
  isPaused: boolean;
  stored: StoredSlot;
  /** `stored` is not in the store yet. */
  isDraft: boolean;
}

const slots = defineShelf<StoredSlot>("slot");

/** The slot has been run by another process, or put off, since it was read. */
export class SlotTakenError extends Error {}

/** One slot serves all schedulers, unless the agent is meant to run on every host. */
function slotPlaceOf({ name, host }: Agent, thisHost: string): Place {
  return { name, host: host === "all" ? thisHost : SHARED };
}

function termsOf(schedule: Schedule): string {
  return schedule.kind === "interval"
    ? `${schedule.intervalMs}ms`
    : `${schedule.expression} ${schedule.timezone}`;
}

/** Gives `stored` itself while it holds. */
function currentSlot(schedule: Schedule, stored: StoredSlot | undefined, now: number): StoredSlot {
  const terms = termsOf(schedule);
  const isInterval = schedule.kind === "interval";

  // After the clock is set back an interval starts afresh. Cron waits, so as to repeat nothing.
  const setBackLimitMs = isInterval ? MINUTE_MS : DAY_MS;

  if (stored?.terms === terms && stored.setAt - now <= setBackLimitMs) {
    return stored;
  }

  if (!stored) {
    return { terms, setAt: now, dueAt: isInterval ? now : nextSlot(schedule, now) };
  }

  const setAt = Math.min(stored.setAt, now);

  return { terms, setAt, dueAt: nextSlot(schedule, isInterval ? setAt : now) };
}

function keyOf({ host, name }: Place): string {
  return `${host}/${name}`;
}

function indexByPlace<Value>(entries: (Place & { value: Value })[]): Map<string, Value> {
  return new Map(entries.map((entry) => [keyOf(entry), entry.value]));
}

/** The next slot of every scheduled agent. Changes nothing. */
export async function readAgenda(
  runtime: Runtime,
  tables: Tables,
  now = runtime.clock.now(),
): Promise<Slot[]> {
  const storedSlots = indexByPlace(await slots.list(tables));
  const knownTracks = indexByPlace(await tracks.list(tables));
  const isPaused = await readPauses(tables);

  return runtime.project().agents.flatMap((agent) => {
    const { schedule } = agent;

    if (!schedule) {
      return [];
    }

    const place = slotPlaceOf(agent, runtime.host);
    const before = storedSlots.get(keyOf(place));
    const stored = currentSlot(schedule, before, now);
    const failures = knownTracks.get(keyOf(placeOf(agent, runtime.host)))?.runFailures;
    const dueAt = Math.max(stored.dueAt, retryAt(agent, failures, LONGEST_BACKOFF_MS));

    return {
      agent,
      schedule,
      place,
      dueAt,
      stored,
      isDraft: stored !== before,
      isPaused: isPaused(agent.name),
    };
  });
}

/** Reads the agenda, and stores the slots of agents that are new or rescheduled. */
export async function settleAgenda(runtime: Runtime): Promise<Slot[]> {
  const agenda = await readAgenda(runtime, runtime.store);

  if (!agenda.some(({ isDraft }) => isDraft)) {
    return agenda;
  }

  return runtime.store.transaction(async (tables) => {
    const settled = await readAgenda(runtime, tables);

    for (const { place, stored } of settled.filter(({ isDraft }) => isDraft)) {
      await slots.put(tables, place, stored);
    }

    return settled;
  });
}

export function isLate({ schedule, dueAt }: Slot, now: number): boolean {
  return now - dueAt > Math.min(MINUTE_MS, typicalGapMs(schedule, now));
}

/** Inside the claim's transaction. However many slots were missed, the next lies ahead. */
export async function takeSlot(tables: Tables, slot: Slot, now: number): Promise<void> {
  const { agent, schedule, place, dueAt } = slot;
  const stored = await slots.get(tables, place);
  const isPaused = await readPauses(tables);

  if (
    stored?.dueAt !== slot.stored.dueAt ||
    stored.terms !== slot.stored.terms ||
    isPaused(agent.name)
  ) {
    throw new SlotTakenError();
  }

  const keepsPace = schedule.kind === "interval" && !isLate(slot, now);
  const next = nextSlot(schedule, keepsPace ? dueAt : Math.max(now, dueAt));

  await slots.put(tables, place, { terms: stored.terms, setAt: now, dueAt: next });
}
