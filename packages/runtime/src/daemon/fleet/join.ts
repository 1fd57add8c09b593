import type { Slot } from "../../agenda/agenda.js";
import { isFleet, readRoster } from "../../agenda/hosts.js";
import { typicalGapMs } from "../../agenda/schedule.js";
import { admit } from "../../budget/admission.js";
import type { BudgetContext } from "../../budget/context.js";
import type { Queue, QueueOptions, RemoteSlot, StartOptions } from "../../contracts/queue.js";
import { WatchError } from "../../contracts/watch-error.js";
import type { StoreContext } from "../../state/context.js";

/** Opens the queue, if there is one and other hosts can share the store. */
export async function joinFleet(
  context: StoreContext,
  { queue: openQueue, role }: StartOptions,
  take: QueueOptions["take"],
): Promise<Queue | undefined> {
  const { store: url, maxConcurrentRuns } = context.project().settings;

  if (openQueue && url && isFleet(context)) {
    return openQueue({ url, hosts: [context.host, "any"], concurrency: maxConcurrentRuns, take });
  }

  if (role !== "worker") {
    return undefined;
  }

  throw openQueue
    ? new WatchError("settings", "A worker needs `store: postgres://…` in watchd.yaml.")
    : new WatchError("usage", "A worker needs a `queue`.");
}

/** Hands other hosts' slots to the queue. Gives the time at which to do so again. */
export async function offerSlots(
  context: BudgetContext,
  queue: Queue,
  slots: readonly Slot[],
): Promise<number> {
  const { rolesOf } = await readRoster(context, context.store);
  const now = context.clock.now();

  const describe = (slot: Slot): RemoteSlot & { slot: Slot } => ({
    slot,
    host: slot.host,
    agent: slot.agent.name,
    dueAt: slot.dueAt,
    gapMs: typicalGapMs(slot.schedule, now),
    roles: rolesOf(slot.host),
  });

  return queue.offer(slots.map(describe), {
    now,
    admit: async (due) =>
      (
        await admit(
          context,
          due.map(({ slot }) => slot),
        )
      ).map(describe),
  });
}
