import type { Tables } from "@watch/store";
import { z } from "zod";
import type { MessageContext } from "../messages/context.js";
import type { Agent, Schedule } from "../project/agent.js";
import { type RunStats, runStats } from "../state/agent-state.js";
import type { StoreContext } from "../state/context.js";
import { agentKeyOf, defineState, SHARED, type StateKey } from "../state/state-table.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../util/clock.js";
import { retryAt } from "./backoff.js";
import { type Home, readHomes, settleHomes } from "./homes.js";
import { ownName, type Roster, readRoster, schedules } from "./hosts.js";
import { readPauses } from "./pauses.js";
import { keepsRealTime, nextSlot, typicalGapMs } from "./schedule.js";

const LONGEST_BACKOFF_MS = HOUR_MS;

const storedSlotSchema = z.object({
  /** The schedule that it was worked out from. */
  terms: z.string(),
  dueAt: z.number(),
  /** When it was written: at the last run, or when the agent was first seen. */
  setAt: z.number(),
});

type StoredSlot = z.infer<typeof storedSlotSchema>;

/** An agent's next scheduled run. */
export interface Slot {
  agent: Agent;
  schedule: Schedule;
  /** Where it runs: a host, by its name in the store, or `any`. */
  host: string;
  /** Where it is stored. */
  stateKey: StateKey;
  /** Back-off included. */
  dueAt: number;
  isPaused: boolean;
  /** It looks first, at no cost, and asks for money only if that calls for the model. */
  startsFree: boolean;
  stored: StoredSlot;
  /** `stored` is not in the store yet. */
  isDraft: boolean;
}

const slots = defineState("slot", storedSlotSchema);

/** The slot has been run by another process, or put off, since it was read. */
export class SlotTakenError extends Error {}

/** One slot serves all schedulers, unless the agent is meant to run on every host. */
function slotKeyOf({ name, host }: Agent, runsOn: string): StateKey {
  return { name, host: host === "all" ? runsOn : SHARED };
}

/** For `host: all`, this host. */
function hostOf({ host }: Agent, home: Home | undefined, context: StoreContext): string {
  if (host === undefined) {
    return home?.standIn ?? home?.host ?? context.host;
  }

  return host === "all" || host === ownName(context) ? context.host : host;
}

function readinessOf(
  agent: Agent,
  stored: StoredSlot,
  stats: RunStats | undefined,
  now: number,
): Pick<Slot, "stored" | "dueAt" | "startsFree"> {
  const failures = stats?.runFailures;
  // Failures that are dated in the future came before the clock was set back, and hold nothing up.
  const isPast = failures !== undefined && failures.lastAt - now <= MINUTE_MS;

  return {
    stored,
    dueAt: Math.max(stored.dueAt, isPast ? retryAt(agent, failures, LONGEST_BACKOFF_MS) : 0),
    startsFree: Boolean(agent.probe || (agent.verify && stats?.isSatisfied)),
  };
}

function termsOf(schedule: Schedule): string {
  return schedule.kind === "interval"
    ? `${schedule.intervalMs}ms`
    : `${schedule.expression} ${schedule.timezone}`;
}

/**
 * Whether the clock went back so far that the schedule starts afresh from the new time. What has a
 * pace keeps it. A fixed time of day waits, so that it does not come twice.
 */
function isSetBack(schedule: Schedule, byMs: number, now: number): boolean {
  if (schedule.kind === "interval" || byMs <= MINUTE_MS) {
    return byMs > MINUTE_MS;
  }

  return (
    byMs > DAY_MS || (keepsRealTime(schedule.expression) && byMs > typicalGapMs(schedule, now) / 2)
  );
}

/** Gives `stored` itself while it holds. */
function currentSlot(schedule: Schedule, stored: StoredSlot | undefined, now: number): StoredSlot {
  const terms = termsOf(schedule);
  const isInterval = schedule.kind === "interval";

  if (stored?.terms === terms && !isSetBack(schedule, stored.setAt - now, now)) {
    return stored;
  }

  if (!stored) {
    return { terms, setAt: now, dueAt: isInterval ? now : nextSlot(schedule, now) };
  }

  const setAt = Math.min(stored.setAt, now);

  return { terms, setAt, dueAt: nextSlot(schedule, isInterval ? setAt : now) };
}

function keyOf({ host, name }: StateKey): string {
  return `${host}/${name}`;
}

function indexByKey<Value>(entries: (StateKey & { value: Value })[]): Map<string, Value> {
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
  context: StoreContext,
  tables: Tables,
  now = context.clock.now(),
  scope: AgendaScope = {},
): Promise<Slot[]> {
  const storedSlots = indexByKey(await slots.list(tables));
  const knownStats = indexByKey(await runStats.list(tables));
  const isPaused = await readPauses(tables);
  const homes = await readHomes(context, tables);
  const roster = await readRoster(context, tables);

  function slotOn(host: string, agent: Agent, schedule: Schedule): Slot {
    const stateKey = slotKeyOf(agent, host);
    const before = storedSlots.get(keyOf(stateKey));
    const stats = knownStats.get(keyOf(agentKeyOf(agent, host)));

    // A host that schedules goes by its own files, which may be newer or older than ours.
    const isTheirs = host !== context.host && schedules(roster.rolesOf(host));
    const stored = isTheirs && before ? before : currentSlot(schedule, before, now);

    return {
      agent,
      schedule,
      host,
      stateKey,
      ...readinessOf(agent, stored, stats, now),
      isDraft: stored !== before,
      isPaused: isPaused(agent.name),
    };
  }

  return context.project().agents.flatMap((agent) => {
    const { schedule } = agent;
    const hosts = hostsOf(agent, hostOf(agent, homes.get(agent.name), context), roster, scope);

    return schedule ? hosts.map((host) => slotOn(host, agent, schedule)) : [];
  });
}

/** An agent's slot on this host, as a scheduler stored it: its files say when, and ours say what. */
export async function readOfferedSlot(
  { store, host, clock }: StoreContext,
  agent: Agent,
  schedule: Schedule,
): Promise<Slot | undefined> {
  const stateKey = slotKeyOf(agent, host);
  const stored = await slots.get(store, stateKey);
  const now = clock.now();

  if (!stored) {
    return undefined;
  }

  const stats = await runStats.get(store, agentKeyOf(agent, host));

  return {
    agent,
    schedule,
    host,
    stateKey,
    ...readinessOf(agent, stored, stats, now),
    isDraft: false,
    isPaused: (await readPauses(store))(agent.name),
  };
}

/** Reads the agenda, and stores the slots of agents that are new or rescheduled. */
export async function settleAgenda(
  context: MessageContext,
  scope: AgendaScope = {},
): Promise<Slot[]> {
  await settleHomes(context);

  const agenda = await readAgenda(context, context.store, context.clock.now(), scope);

  if (!agenda.some(({ isDraft }) => isDraft)) {
    return agenda;
  }

  return context.store.transaction(async (tables) => {
    const settled = await readAgenda(context, tables, context.clock.now(), scope);

    for (const { stateKey, stored } of settled.filter(({ isDraft }) => isDraft)) {
      await slots.put(tables, stateKey, stored);
    }

    return settled;
  });
}

export function isLate({ schedule, dueAt }: Slot, now: number): boolean {
  return now - dueAt > Math.min(MINUTE_MS, typicalGapMs(schedule, now));
}

/** Inside the claim's transaction. However many slots were missed, the next lies ahead. */
export async function takeSlot(tables: Tables, slot: Slot, now: number): Promise<void> {
  const { agent, schedule, stateKey, dueAt } = slot;
  const stored = await slots.get(tables, stateKey);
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

  await slots.put(tables, stateKey, { terms: termsOf(schedule), setAt: now, dueAt: next });
}
