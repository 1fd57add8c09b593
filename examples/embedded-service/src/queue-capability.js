import { defineCapability, z } from "@watch/runtime";

/**
 * Gives scripts `watch.mail_stats(last)`. It returns counts, so that no address reaches a model.
 * @param {import("./mail-queue.js").MailQueue} queue
 */
export function queueCapability(queue) {
  return defineCapability({
    name: "mail_stats",
    description: "Counts the latest mails: {total, bounced}.",
    args: z.object({ last: z.int().min(1).max(1000).default(100) }),
    effect: "read",
    handler({ last }) {
      const mails = queue.latest(last);
      const bounced = mails.filter(({ state }) => state === "bounced");

      return { total: mails.length, bounced: bounced.length };
    },
  });
}
