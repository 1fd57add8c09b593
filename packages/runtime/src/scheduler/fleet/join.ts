import type { Runtime } from "../../runtime.js";
import { WatchError } from "../../watch-error.js";
import { isFleet } from "./hosts.js";
import type { Queue, QueueOptions, StartOptions } from "./queue.js";

/** Opens the queue, if there is one and other hosts can share the store. */
export async function joinFleet(
  runtime: Runtime,
  { queue: openQueue, role }: StartOptions,
  take: QueueOptions["take"],
): Promise<Queue | undefined> {
  const { store: url, maxConcurrentRuns } = runtime.project().settings;

  if (openQueue && url && isFleet(runtime)) {
    return openQueue({ url, hosts: [runtime.host, "any"], concurrency: maxConcurrentRuns, take });
  }

  if (role !== "worker") {
    return undefined;
  }

  throw openQueue
    ? new WatchError("settings", "A worker needs `store: postgres://…` in watchd.yaml.")
    : new WatchError("usage", "A worker needs a `queue`.");
}
