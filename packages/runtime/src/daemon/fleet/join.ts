import { isFleet } from "../../agenda/hosts.js";
import type { Queue, QueueOptions, StartOptions } from "../../contracts/queue.js";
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
