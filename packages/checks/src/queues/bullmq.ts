import { askEach, type RedisQueueSystem } from "./queue.js";

type Replies = [number, number, string, string, number, number, number];

export const bullmq: RedisQueueSystem = {
  title: "BullMQ",
  whenStalled: "See whether the process that makes this queue's Worker runs, and read its log.",
  whenFailing:
    "Each job of queue.getFailed() has its failedReason. Once that is mended: queue.retryJobs()",
  pattern: "*:meta",
  proofOf: (key) => key.replace(/meta$/, "id"),

  async read(ask, found) {
    const prefixes = found.map((key) => key.replace(/:meta$/, ""));

    const rows = await askEach<string, Replies>(ask, prefixes, (prefix) => [
      ["LLEN", `${prefix}:wait`],
      ["ZCARD", `${prefix}:prioritized`],
      ["LINDEX", `${prefix}:wait`, -1],
      ["ZRANGE", `${prefix}:prioritized`, 0, 0],
      ["LLEN", `${prefix}:active`],
      ["ZCARD", `${prefix}:failed`],
      ["HEXISTS", `${prefix}:meta`, "paused"],
    ]);

    return rows.map(
      ([prefix, waiting, prioritized, next, nextPrioritized, active, failed, paused]) => ({
        name: prefix.replace(/^bull:/, ""),
        waiting: waiting + prioritized,
        next: `${next},${nextPrioritized}`,
        active,
        failed,
        isPaused: paused > 0,
      }),
    );
  },
};
