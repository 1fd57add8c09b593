import type { FindingRecord } from "@watch/store";
import type { Finding } from "../contracts/overview.js";
import type { SnoozeRequest } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import { parseDuration } from "../project/duration.js";
import { toFinding } from "../queries/findings.js";
import { fromRecord, saveFinding, type TrackedFinding } from "../records/findings/finding.js";
import type { StoreContext } from "../state/context.js";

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

export function snooze(context: StoreContext, request: SnoozeRequest): Promise<Finding[]> {
  const { agent, key, host } = request;
  const until = endOfSnooze(request.duration, context.clock.now());

  return context.store.transaction(async (tables) => {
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
