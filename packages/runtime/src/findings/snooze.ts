import type { FindingRecord } from "@watch/store";
import { parseDuration } from "../project/duration.js";
import type { Runtime } from "../runtime.js";
import type { Finding } from "../views/overview.js";
import type { SnoozeRequest } from "../watch.js";
import { WatchError } from "../watch-error.js";
import { fromRecord, saveFinding, type TrackedFinding } from "./finding.js";
import { toFinding } from "./list.js";

function endOfSnooze(duration: string, now: number): TrackedFinding["snoozedUntil"] {
  if (duration === "forever") {
    return duration;
  }

  if (duration === "off") {
    return undefined;
  }

  const durationMs = parseDuration(duration);

  if (!durationMs) {
    throw new WatchError("usage", `"${duration}" is not a duration such as 4h, forever or off.`);
  }

  return now + durationMs;
}

function snoozed(record: FindingRecord, until: TrackedFinding["snoozedUntil"]): TrackedFinding {
  const finding = { ...fromRecord(record), snoozedUntil: until, isNew: false };

  // A resolved finding keeps a timed snooze in case it returns. One muted for good stays listed.
  if (finding.state === "resolved" && until !== "forever") {
    return finding;
  }

  return { ...finding, state: until === undefined ? "open" : "snoozed" };
}

export function snooze(runtime: Runtime, request: SnoozeRequest): Promise<Finding[]> {
  const { agent, key, host } = request;
  const until = endOfSnooze(request.duration, runtime.clock.now());

  return runtime.store.transaction(async (tables) => {
    const records = await tables.findings.list({ agent, key, host });

    if (records.length === 0) {
      throw new WatchError("usage", `${agent} has no finding "${key}". See \`watchd findings\`.`);
    }

    for (const record of records) {
      await saveFinding(tables, { host: record.host, name: agent }, snoozed(record, until));
    }

    return (await tables.findings.list({ agent, key, host })).map(toFinding);
  });
}
