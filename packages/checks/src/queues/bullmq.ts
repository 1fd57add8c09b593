import { HOUR_MS, MINUTE_MS } from "../time.js";
import { askEach, type RedisQueueSystem } from "./queue.js";

type Replies = [number, number, number, string, string, string, number, number, number, number];

/** A delayed job's score is its time in milliseconds, times this. */
const SCORE_PER_MS = 4096;

export const bullmq: RedisQueueSystem = {
  title: "BullMQ",
  whenStalled: "See whether the process that makes this queue's Worker runs, and read its log.",
  whenFailing:
    "Each job of queue.getFailed() has its failedReason. Once that is mended: queue.retryJobs()",
  pattern: "*:meta",
  proofOf: (key) => key.replace(/meta$/, "id"),

  async read(ask, found, now) {
    const prefixes = found.map((key) => key.replace(/:meta$/, ""));

    const rows = await askEach<string, Replies>(ask, prefixes, (prefix) => [
      ["LLEN", `${prefix}:wait`],
      ["ZCARD", `${prefix}:prioritized`],
      // Only a worker moves these on when they are due.
      ["ZCOUNT", `${prefix}:delayed`, "-inf", (now - MINUTE_MS) * SCORE_PER_MS],
      ["LINDEX", `${prefix}:wait`, -1],
      ["ZRANGE", `${prefix}:prioritized`, 0, 0],
      ["ZRANGE", `${prefix}:delayed`, 0, 0],
      ["LLEN", `${prefix}:active`],
      ["ZCARD", `${prefix}:failed`],
      ["ZCOUNT", `${prefix}:failed`, now - HOUR_MS, "+inf"],
      ["HEXISTS", `${prefix}:meta`, "paused"],
    ]);

    return rows.map(([prefix, waiting, prioritized, overdue, ...rest]) => {
      const [next, nextPrioritized, nextDelayed, active, failed, failedLately, paused] = rest;

      return {
        name: prefix.replace(/^bull:/, ""),
        waiting: waiting + prioritized + overdue,
        next: `${next},${nextPrioritized},${overdue > 0 ? nextDelayed : ""}`,
        active,
        failed,
        failedLately,
        isPaused: paused > 0,
      };
    });
  },
};
