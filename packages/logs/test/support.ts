import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { LogReader } from "../src/index.js";

export const NOW = Date.parse("2027-03-10T12:00:00Z");

function textOf(content) {
  return Array.isArray(content) ? `${content.join("\n")}\n` : content;
}

/** The whole result for one file with this content, under a name that is always the same. */
export function readLog(content, request = {}) {
  const realPath = join(scratchDir({ "app.log": textOf(content) }), "app.log");
  const access = { find: async () => ({ files: [{ path: "app.log", realPath }], unreadable: [] }) };

  return new LogReader({ access, now: () => NOW }).read(["app.log"], request);
}

export async function groupsOf(content, request = {}) {
  return (await readLog(content, request)).groups;
}

/** Gives a function that starts the next run, which goes on where the last one ended. */
export function runs(options = {}) {
  let previous = "";

  const onAdvance = (cursor) => {
    previous = cursor;
  };

  return () => new LogReader({ now: () => NOW, cursor: { previous, onAdvance }, ...options });
}

/** Gives a function that adds lines to one log, and reads what is new in a run of its own. */
export function followLog() {
  const path = join(scratchDir(), "app.log");
  const nextRun = runs();

  return (lines) => {
    appendFileSync(path, textOf(lines));

    return nextRun().read([path], { since: "last_run", measure: true });
  };
}

/** Spells a number in letters, so that messages which differ by it are of different kinds. */
export function wordFor(number) {
  return `x${[...String(number)].map((digit) => "ghjklmnpqr"[digit]).join("")}`;
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** A line in the combined format, with the request's time after it. */
export function access(
  request,
  status,
  { at = NOW - 60_000, client = "203.0.113.9", ms = 50 } = {},
) {
  const [, day, month, year, clock] = new Date(at).toUTCString().split(" ");

  return `${client} - - [${day}/${month}/${year}:${clock} +0000] "${request} HTTP/1.1" ${status} 9 "-" "curl/8.5" ${(ms / 1000).toFixed(3)}`;
}
