import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Listener } from "../contracts/events.js";
import { DAY_MS } from "../util/clock.js";
import { deleteFilesBefore } from "../util/files.js";

const KEPT_MS = 14 * DAY_MS;
const FILE_NAME = /^audit-.*\.jsonl$/;

/** One JSON line an event, in one file a day (UTC). Each line is written before the work goes on. */
export function createAuditLog(dir: string): Listener {
  let currentDay: string | undefined;

  return (event) => {
    const day = event.at.slice(0, 10);

    if (day !== currentDay) {
      mkdirSync(dir, { recursive: true });
      deleteFilesBefore(dir, FILE_NAME, Date.parse(day) - KEPT_MS);
      currentDay = day;
    }

    appendFileSync(join(dir, `audit-${day}.jsonl`), `${JSON.stringify(event)}\n`, { mode: 0o600 });
  };
}
