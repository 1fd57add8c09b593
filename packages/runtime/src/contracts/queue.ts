import type { HostStatus } from "./overview.js";

/** An agent's next run on another host. */
export interface RemoteSlot {
  /** A host's name, or `any`. */
  host: string;
  agent: string;
  dueAt: number;
  /** The usual time between its runs. */
  gapMs: number;
  /** What its host has been heard as lately. None while that is silent. */
  roles: HostStatus["roles"];
}

export interface Offering<Slot> {
  now: number;
  /** Those that the budget lets start, most urgent first. */
  admit(slots: Slot[]): Promise<Slot[]>;
}

export interface QueueOptions {
  /** The store's `postgres://` URL. */
  url: string;
  /** Whose jobs to take: this host's name, and `any`. */
  hosts: readonly string[];
  concurrency: number;
  /** Runs the agent if it is due. False when this host's files refuse it. Never rejects. */
  take(agent: string): Promise<boolean>;
}

/** Carries jobs between hosts. A job is a hint that a slot is due, so it may be lost or doubled. */
export interface Queue {
  /** Makes jobs of the slots that are due. Gives the time at which to offer again. */
  offer<Slot extends RemoteSlot>(slots: readonly Slot[], offering: Offering<Slot>): Promise<number>;
  /** Takes no more jobs, and waits for those that it has taken. */
  close(): Promise<void>;
}

export interface StartOptions {
  /** `openQueue` of `@watch/fleet`. It is called only when the store is on Postgres. */
  queue?: (options: QueueOptions) => Promise<Queue>;
  /** A `worker` schedules nothing, and runs what the queue brings. Default: `scheduler`. */
  role?: "scheduler" | "worker";
}
