import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

const LIBRARY = readdirSync("/usr/lib")
  .map((folder) => `/usr/lib/${folder}/faketime/libfaketimeMT.so.1`)
  .find(existsSync);

/**
 * The time of day for Watch and, through libfaketime, for the servers. It stands still until it is
 * moved, so a request takes as long on a busy machine as on an idle one.
 */
export function createClock(dir: string) {
  const file = join(dir, "clock");
  let now = 0;

  function moveTo(at: number) {
    now = Math.max(now, at);
    writeFileSync(`${file}.new`, new Date(now).toISOString().replace("T", " ").replace("Z", ""));
    renameSync(`${file}.new`, file);
  }

  // Tomorrow at 06:00, so that every run has the same hours.
  moveTo(Math.ceil(Date.now() / DAY_MS) * DAY_MS + 6 * 60 * MINUTE_MS);

  return {
    now: () => now,
    moveTo,
    advance: (ms: number) => moveTo(now + ms),
    env: {
      TZ: "UTC",
      LD_PRELOAD: LIBRARY ?? "",
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_NO_CACHE: "1",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      NO_FAKE_STAT: "1",
      PYTHONPATH: join(import.meta.dirname, "clock"),
    },
  };
}

export type Clock = ReturnType<typeof createClock>;
