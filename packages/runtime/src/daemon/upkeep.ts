import { notePresence, type Role } from "../agenda/hosts.js";
import { dueChannels } from "../messages/drain.js";
import { tryChore } from "../messages/try-chore.js";
import { resendUndelivered } from "../records/paging/resend.js";
import { tellOverdue } from "../records/paging/tell.js";
import { expirePlans } from "../records/plans/decide.js";
import { ratePullRequests } from "../records/ratings/pull-requests.js";
import { recoverRuns } from "../run/recover.js";
import type { Runtime } from "../run/runtime.js";
import { sendDigestIfDue } from "./digest.js";
import { reviewRefusals } from "./fleet/jobs.js";
import { watchHosts } from "./fleet/watch-hosts.js";
import { reportProjectTroubles } from "./project-troubles.js";
import { runQueuedPlans } from "./queued-plans.js";
import { pruneIfDue } from "./retention.js";

export type Chore = (runtime: Runtime) => Promise<unknown>;

/** Brings the store up to date, so that what is due can be decided. */
export async function tidy(runtime: Runtime, role: Role): Promise<void> {
  await notePresence(runtime, role);
  await recoverRuns(runtime);
  await expirePlans(runtime);
  await reportProjectTroubles(runtime);
  await reviewRefusals(runtime);
  await watchHosts(runtime);
  await resendUndelivered(runtime, role === "cron");
}

/** These may wait on the outside world, so no tick waits for them. */
export const SLOW_CHORES: readonly Chore[] = [
  (runtime) => tellOverdue(runtime),
  runQueuedPlans,
  ratePullRequests,
  sendDigestIfDue,
  pruneIfDue,
];

/** Runs chores in the background, never two of the same at once. */
export class Background {
  readonly #running = new Map<Chore | string, Promise<void>>();

  constructor(private readonly runtime: Runtime) {}

  start(chore: Chore, key: Chore | string = chore): void {
    if (!this.#running.has(key)) {
      this.#running.set(
        key,
        tryChore(this.runtime, chore).finally(() => this.#running.delete(key)),
      );
    }
  }

  /** Each channel's sending is a chore of its own, so that one that hangs holds up no other. */
  deliver(): void {
    this.start(async (runtime) => {
      for (const { name, drain } of await dueChannels(runtime)) {
        this.start(drain, `send on ${name}`);
      }
    }, "deliver");
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) {
      await Promise.all(this.#running.values());
    }
  }
}
