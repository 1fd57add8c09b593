import type { Tables } from "@watch/store";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../clock.js";
import type { Agent, Schedule } from "../project/agent.js";
import type { Runtime } from "../runtime.js";
import { type Track, tracks } from "../state/agent-state.js";
import { defineShelf, type Place, placeOf, SHARED } from "../state/shelf.js";
import { retryAt } from "./backoff.js";
import { type Home, readHomes, settleHomes } from "./fleet/homes.js";
import { ownName, type Roster, readRoster, schedules } from "./fleet/hosts.js";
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
  /** Where it runs: a host, by its name in the store, or `any`. */
  host: string;
  /** Where it is stored. */
  place: Place;
  /** Back-off included. */
  dueAt: number;
  isPaused: boolean;
  /** It looks first, at no cost, and asks for money only if that calls for the model. */
  startsFree: boolean;
  stored: StoredSlot;
  /** `stored` is not in the store yet. */
  isDraft: boolean;
}

const slots = defineShelf<StoredSlot>("slot");

/** The slot has been run by another process, or put off, since it was read. */
export class SlotTakenError extends Error {}

/** One slot serves all schedulers, unless the agent is meant to run on every host. */
function slotPlaceOf({ name, host }: Agent, runsOn: string): Place {
  return { name, host: host === "all" ? runsOn : SHARED };
}

/** For `host: all`, this host. */
function hostOf({ host }: Agent, home: Home | undefined, runtime: Runtime): string {
  if (host === undefined) {
    return home?.standIn ?? home?.host ?? runtime.host;
  }

  return host === "all" || host === ownName(runtime) ? runtime.host : host;
}

function dueAtOf(agent: Agent, stored: StoredSlot, track: Track | undefined): number {
  return Math.max(stored.dueAt, retryAt(agent, track?.runFailures, LONGEST_BACKOFF_MS));
}

function startsFree({ probe, verify }: Agent, track: Track | undefined): boolean {
  return Boolean(probe || (verify && track?.isSatisfied));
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

export interface AgendaScope {
  /** Gives an agent with `host: all` a slot on every live host, and not only on this one. */
  wholeFleet?: boolean;
}

function hostsOf(agent: Agent, first: string, roster: Roster, scope: AgendaScope): string[] {
  const others = agent.host === "all" && scope.wholeFleet ? roster.hosts : [];

  return [
    ...new Set([first, ...others.filter(({ roles }) => roles.length > 0).map(({ name }) => name)]),
  ];
}

/** The next slot of every scheduled agent. Changes nothing. */
export async function readAgenda(
  runtime: Runtime,
  tables: Tables,
  now = runtime.clock.now(),
  scope: AgendaScope = {},
): Promise<Slot[]> {
  const storedSlots = indexByPlace(await slots.list(tables));
  const knownTracks = indexByPlace(await tracks.list(tables));
  const isPaused = await readPauses(tables);
  const homes = await readHomes(runtime, tables);
  const roster = await readRoster(runtime, tables);

  function slotOn(host: string, agent: Agent, schedule: Schedule): Slot {
    const place = slotPlaceOf(agent, host);
    const before = storedSlots.get(keyOf(place));
    const track = knownTracks.get(keyOf(placeOf(agent, host)));

    // A host that schedules goes by its own files, which may be newer or older than ours.
    const isTheirs = host !== runtime.host && schedules(roster.rolesOf(host));
    const stored = isTheirs && before ? before : currentSlot(schedule, before, now);

    return {
      agent,
      schedule,
      host,
      place,
      dueAt: dueAtOf(agent, stored, track),
      startsFree: startsFree(agent, track),
      stored,
      isDraft: stored !== before,
      isPaused: isPaused(agent.name),
    };
  }

  return runtime.project().agents.flatMap((agent) => {
    const { schedule } = agent;
    const hosts = hostsOf(agent, hostOf(agent, homes.get(agent.name), runtime), roster, scope);

    return schedule ? hosts.map((host) => slotOn(host, agent, schedule)) : [];
  });
}

/** An agent's slot on this host, as a scheduler stored it: its files say when, and ours say what. */
export async function readOfferedSlot(
  { store, host }: Runtime,
  agent: Agent,
  schedule: Schedule,
): Promise<Slot | undefined> {
  const place = slotPlaceOf(agent, host);
  const stored = await slots.get(store, place);

  if (!stored) {
    return undefined;
  }

  const track = await tracks.get(store, placeOf(agent, host));

  return {
    agent,
    schedule,
    host,
    place,
    dueAt: dueAtOf(agent, stored, track),
    startsFree: startsFree(agent, track),
    stored,
    isDraft: false,
    isPaused: (await readPauses(store))(agent.name),
  };
}

/** Reads the agenda, and stores the slots of agents that are new or rescheduled. */
export async function settleAgenda(runtime: Runtime, scope: AgendaScope = {}): Promise<Slot[]> {
  await settleHomes(runtime);

  const agenda = await readAgenda(runtime, runtime.store, runtime.clock.now(), scope);

  if (!agenda.some(({ isDraft }) => isDraft)) {
    return agenda;
  }

  return runtime.store.transaction(async (tables) => {
    const settled = await readAgenda(runtime, tables, runtime.clock.now(), scope);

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

  await slots.put(tables, place, { terms: termsOf(schedule), setAt: now, dueAt: next });
}
