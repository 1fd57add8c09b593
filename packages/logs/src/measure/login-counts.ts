import type { Login } from "./logins.js";

const MAX_CLIENTS = 200;
const OTHER_CLIENTS = "(other)";

export interface LoginCounts {
  failed: number;
  succeeded: number;
  /** Successes after a failure from the same client, in this read. */
  succeeded_after_failing: number;
  /** The last that was named. */
  user?: string;
  via: "ssh" | "web";
}

interface Attempts extends LoginCounts {
  client: string;
}

/** The logins of one stretch of time, by client. */
export class LoginTable {
  readonly #attempts = new Map<string, Attempts>();

  add({ outcome, seenIn, client, user }: Login, count: number, hasFailedBefore: boolean): void {
    if (this.#attempts.size >= 2 * MAX_CLIENTS && !this.#attempts.has(`${seenIn} ${client}`)) {
      this.#keepWorst();
    }

    const attempts = this.#attemptsOf(client, seenIn);

    attempts[outcome] += count;
    attempts.succeeded_after_failing += outcome !== "failed" && hasFailedBefore ? count : 0;

    if (user) {
      attempts.user = user;
    }
  }

  /** Where several logs tell of one client, the one that saw most counts. */
  byClient(): Record<string, LoginCounts> {
    const counts: Record<string, LoginCounts> = {};

    for (const { client, ...seen } of this.#attempts.values()) {
      const other = counts[client] ?? seen;

      counts[client] = {
        ...other,
        ...seen,
        failed: Math.max(seen.failed, other.failed),
        succeeded: Math.max(seen.succeeded, other.succeeded),
        succeeded_after_failing: Math.max(
          seen.succeeded_after_failing,
          other.succeeded_after_failing,
        ),
      };
    }

    return counts;
  }

  #attemptsOf(client: string, seenIn: string): Attempts {
    const via = seenIn === "ssh" ? "ssh" : "web";
    const attempts = this.#attempts.get(`${seenIn} ${client}`) ?? {
      client,
      failed: 0,
      succeeded: 0,
      succeeded_after_failing: 0,
      via,
    };

    this.#attempts.set(`${seenIn} ${client}`, attempts);

    return attempts;
  }

  #keepWorst(): void {
    const worstFirst = [...this.#attempts]
      .filter(([, { client }]) => client !== OTHER_CLIENTS)
      .sort(([, left], [, right]) => right.failed - left.failed);

    for (const [id, { failed, succeeded }] of worstFirst.slice(MAX_CLIENTS)) {
      const others = this.#attemptsOf(OTHER_CLIENTS, id.slice(0, id.indexOf(" ")));

      others.failed += failed;
      others.succeeded += succeeded;
      this.#attempts.delete(id);
    }
  }
}
