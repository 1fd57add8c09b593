import type { Slot } from "../../agenda/agenda.js";
import { type Roster, readRoster, schedules, takesJobs } from "../../agenda/hosts.js";
import { typicalGapMs } from "../../agenda/schedule.js";
import { admit } from "../../budget/admission.js";
import type { BudgetContext } from "../../budget/context.js";
import type { Queue } from "../../contracts/queue.js";
import { SECOND_MS } from "../../util/clock.js";

const OFFER_AGAIN_AFTER_MS = 5 * SECOND_MS;

/** A scheduler starts its own slots. One that it leaves this long may be missing from its files. */
const OWN_SCHEDULERS_TURN_MS = 15 * SECOND_MS;

interface Offer {
  dueAt: number;
  at: number;
}

function keyOf({ host, agent }: Slot): string {
  return `${host}/${agent.name}`;
}

function isWanted({ host, dueAt }: Slot, roster: Roster, now: number): boolean {
  if (host === "any") {
    return dueAt <= now;
  }

  const roles = roster.rolesOf(host);

  return takesJobs(roles) && dueAt + (schedules(roles) ? OWN_SCHEDULERS_TURN_MS : 0) <= now;
}

/** Offers the slots that run elsewhere, and again for as long as they stay due. */
export class Offers {
  #made = new Map<string, Offer>();

  constructor(
    private readonly context: BudgetContext,
    private readonly queue: Queue,
  ) {}

  /** Gives the time at which to read the agenda again: other hosts move these slots on. */
  async make(slots: readonly Slot[]): Promise<number> {
    const roster = await readRoster(this.context, this.context.store);
    const now = this.context.clock.now();
    const due = slots.filter((slot) => isWanted(slot, roster, now));
    const made = new Map<string, Offer>();
    const fresh: Slot[] = [];

    for (const slot of due) {
      const last = this.#made.get(keyOf(slot));
      const stands = last?.dueAt === slot.dueAt && Math.abs(now - last.at) < OFFER_AGAIN_AFTER_MS;

      made.set(keyOf(slot), stands ? last : { dueAt: slot.dueAt, at: now });

      if (!stands) {
        fresh.push(slot);
      }
    }

    const admitted = await admit(this.context, fresh);

    if (admitted.length > 0) {
      await this.queue.offer(admitted.map(({ host, agent }) => ({ host, agent: agent.name })));
    }

    this.#made = made;

    return slots.reduce(
      (earliest, { dueAt, schedule }) =>
        Math.min(earliest, dueAt > now ? dueAt : now + typicalGapMs(schedule, now) / 2),
      now + OFFER_AGAIN_AFTER_MS,
    );
  }
}
