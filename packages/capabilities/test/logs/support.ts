import { scratchDir } from "@watch/testing/scratch";
import { createCaller } from "../support/caller.js";

export const NOW = Date.parse("2027-03-10T12:00:00Z");

export function logsIn(readRoot, options = {}) {
  const { call, looks } = createCaller({ readRoot, now: () => NOW, ...options });

  return { looks, logs: (...values) => call("logs", ...values) };
}

/** The whole result for one file with this content. */
export function readLog(content, request = {}, options = {}) {
  const dir = scratchDir({
    "app.log": Array.isArray(content) ? `${content.join("\n")}\n` : content,
  });

  return logsIn(dir, options).logs("app.log", request);
}

export async function groupsOf(content, request = {}) {
  return (await readLog(content, request)).groups;
}

/** Spells a number in letters, so that messages which differ by it are of different kinds. */
export function wordFor(number) {
  return `x${[...String(number)].map((digit) => "ghjklmnpqr"[digit]).join("")}`;
}
