import { randomUUID } from "node:crypto";
import type { Store, Tables } from "@watch/store";
import { z } from "zod";
import { MINUTE_MS, SECOND_MS } from "../util/clock.js";
import { lookUpProcess, processIdentitySchema, thisProcess } from "./process-identity.js";
import { defineState, type StateKey } from "./state-table.js";

// A lease is a lock that outlives neither its process nor, for long, a silent one.
// It is about real processes, so it keeps real time whatever clock the watch is given.

const RENEW_EVERY_MS = 10 * SECOND_MS;
const TERM_MS = 40 * SECOND_MS;
/** A process that we can see is alive may only have been suspended with its machine. */
const GRACE_FOR_THE_LIVING_MS = 30 * MINUTE_MS;

const holderSchema = z.object({
  token: z.string(),
  process: processIdentitySchema,
  expiresAt: z.number(),
  /** What it is held for: a run's id, say. */
  purpose: z.string(),
});

export type Holder = z.infer<typeof holderSchema>;

const holders = defineState("lease", holderSchema);

/** So that a lease which this process failed to give back does not block this process. */
const ownTokens = new Set<string>();

let lastOutageAt = 0;

/** Nobody could renew while the store was away, so holders elsewhere get a term to come back in. */
export function excuseLapsedLeases(): void {
  lastOutageAt = Date.now();
}

function isLive(holder: Holder): boolean {
  switch (lookUpProcess(holder.process)) {
    case "self":
      return ownTokens.has(holder.token);
    case "alive":
      return Date.now() < holder.expiresAt + GRACE_FOR_THE_LIVING_MS;
    case "unknown":
      return Date.now() < Math.max(holder.expiresAt, lastOutageAt + TERM_MS);
    case "gone":
      return false;
  }
}

export async function liveHolder(tables: Tables, stateKey: StateKey): Promise<Holder | undefined> {
  const holder = await holders.get(tables, stateKey);

  return holder && isLive(holder) ? holder : undefined;
}

export async function liveHolders(tables: Tables): Promise<Holder[]> {
  return (await holders.list(tables)).map(({ value }) => value).filter(isLive);
}

/** The places of that name, under any host's name, that a process on this machine holds. */
export async function leasesHeldHere(tables: Tables, name: string): Promise<StateKey[]> {
  return (await holders.list(tables))
    .filter((lease) => lease.name === name && isLive(lease.value))
    .filter(({ value }) => lookUpProcess(value.process) !== "unknown")
    .map(({ host }) => ({ host, name }));
}

/** Removes the lease of a holder that is gone, so that it cannot come back and renew it. */
export async function revokeLease(
  tables: Tables,
  stateKey: StateKey,
  purpose: string,
): Promise<void> {
  if ((await holders.get(tables, stateKey))?.purpose === purpose) {
    await holders.delete(tables, stateKey);
  }
}

/** Always `release` a lease, whether or not it was taken. */
export class Lease {
  readonly token = randomUUID();
  readonly #loss = new AbortController();
  #renewal: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: Store,
    private readonly stateKey: StateKey,
  ) {}

  /** Aborts when the lease is found to have gone to someone else. */
  get lost(): AbortSignal {
    return this.#loss.signal;
  }

  /** Inside a transaction. Gives the live holder if there is one, else takes the lease. */
  async take(tables: Tables, purpose: string): Promise<Holder | undefined> {
    const rival = await liveHolder(tables, this.stateKey);

    if (rival) {
      return rival;
    }

    ownTokens.add(this.token);
    await holders.put(tables, this.stateKey, {
      token: this.token,
      process: thisProcess(),
      expiresAt: Date.now() + TERM_MS,
      purpose,
    });
    this.#renewal ??= setInterval(() => this.#renew(), RENEW_EVERY_MS).unref();

    return undefined;
  }

  /** Never fails: a lease that cannot be given back lapses. */
  async release(): Promise<void> {
    clearInterval(this.#renewal);

    if (ownTokens.has(this.token)) {
      await this.#whileHeld((tables) => holders.delete(tables, this.stateKey));
      ownTokens.delete(this.token);
    }
  }

  #renew(): Promise<void> {
    return this.#whileHeld((tables, holder) =>
      holders.put(tables, this.stateKey, { ...holder, expiresAt: Date.now() + TERM_MS }),
    );
  }

  async #whileHeld(change: (tables: Tables, holder: Holder) => Promise<void>): Promise<void> {
    const attempt = this.store.transaction(async (tables) => {
      const holder = await holders.get(tables, this.stateKey);

      if (holder?.token === this.token) {
        await change(tables, holder);
      } else {
        this.#loss.abort(new Error("Its lock went to another process."));
      }
    });

    // An unreachable store is reported by the work that the lease guards.
    await attempt.catch(() => undefined);
  }
}
