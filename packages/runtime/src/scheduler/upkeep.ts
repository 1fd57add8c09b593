import { reportProjectTroubles } from "../alerts/project-troubles.js";
import { expirePlans } from "../plans/decide.js";
import { runQueuedPlans } from "../plans/queued.js";
import { ratePullRequests } from "../ratings/pull-requests.js";
import { recoverRuns } from "../run/recover.js";
import type { Runtime } from "../runtime.js";
import { isStoreOutage } from "../state/persist.js";
import { messageOf } from "../watch-error.js";
import { sendDigestIfDue } from "./digest.js";
import { notePresence, type Role } from "./fleet/hosts.js";
import { reviewRefusals } from "./fleet/jobs.js";
import { watchHosts } from "./fleet/watch-hosts.js";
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
}

/** These may wait on the outside world, so no tick waits for them. */
export const SLOW_CHORES: readonly Chore[] = [
  runQueuedPlans,
  ratePullRequests,
  sendDigestIfDue,
  pruneIfDue,
];

/** Work in the background has nobody to throw to. A store outage is the next tick's to report. */
export async function attempt(runtime: Runtime, chore: Chore): Promise<void> {
  try {
    await chore(runtime);
  } catch (error) {
    if (!isStoreOutage(error)) {
      runtime.emit({ type: "notice", text: messageOf(error) });
    }
  }
}

/** Runs chores in the background, never two of the same at once. */
export class Background {
  readonly #running = new Map<Chore, Promise<void>>();

  constructor(private readonly runtime: Runtime) {}

  start(chore: Chore): void {
    if (!this.#running.has(chore)) {
      this.#running.set(
        chore,
        attempt(this.runtime, chore).finally(() => this.#running.delete(chore)),
      );
    }
  }

  async idle(): Promise<void> {
    await Promise.all(this.#running.values());
  }
}
