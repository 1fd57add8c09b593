/** A hint that a slot is due. The claim takes the slot, so a job may be lost or doubled. */
export interface Job {
  /** A host's name, or `any`. */
  host: string;
  agent: string;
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

/** Carries jobs between hosts. */
export interface Queue {
  /** Most urgent first. A job that still waits is not added again. */
  offer(jobs: readonly Job[]): Promise<void>;
  /** Takes no more jobs, and waits for those that it has taken. */
  close(): Promise<void>;
}

export interface StartOptions {
  /** `openQueue` of `@watch/fleet`. It is called only when the store is on Postgres. */
  queue?: (options: QueueOptions) => Promise<Queue>;
  /** A `worker` schedules nothing, and runs what the queue brings. Default: `scheduler`. */
  role?: "scheduler" | "worker";
}
