import type { Offering, RemoteSlot } from "@watch/runtime";
import { keyOf } from "./job.js";

const OFFER_AGAIN_AFTER_MS = 5_000;

/** A scheduler starts its own slots. One that it leaves this long may be missing from its files. */
const OWN_SCHEDULERS_TURN_MS = 15_000;

function isWanted({ host, dueAt, roles }: RemoteSlot, now: number): boolean {
  if (host === "any") {
    return dueAt <= now;
  }

  const takesJobs = roles.some((role) => role !== "cron");
  const schedules = roles.some((role) => role !== "worker");

  return takesJobs && dueAt + (schedules ? OWN_SCHEDULERS_TURN_MS : 0) <= now;
}

/** Offers the slots that run elsewhere, and again for as long as they stay due. */
export class Offers {
  #made = new Map<string, { dueAt: number; at: number }>();

  constructor(private readonly addJobs: (slots: readonly RemoteSlot[]) => Promise<void>) {}

  /** Gives the time at which to read the agenda again: other hosts move these slots on. */
  async make<Slot extends RemoteSlot>(
    slots: readonly Slot[],
    { now, admit }: Offering<Slot>,
  ): Promise<number> {
    const made = new Map<string, { dueAt: number; at: number }>();
    const fresh: Slot[] = [];

    for (const slot of slots.filter((one) => isWanted(one, now))) {
      const key = keyOf(slot.host, slot.agent);
      const last = this.#made.get(key);
      const stands = last?.dueAt === slot.dueAt && Math.abs(now - last.at) < OFFER_AGAIN_AFTER_MS;

      made.set(key, stands ? last : { dueAt: slot.dueAt, at: now });

      if (!stands) {
        fresh.push(slot);
      }
    }

    const admitted = await admit(fresh);

    if (admitted.length > 0) {
      await this.addJobs(admitted);
    }

    this.#made = made;

    return slots.reduce(
      (earliest, { dueAt, gapMs }) => Math.min(earliest, dueAt > now ? dueAt : now + gapMs / 2),
      now + OFFER_AGAIN_AFTER_MS,
    );
  }
}
