import type { Finding } from "../contracts/overview.js";
import type { SnoozeRequest } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import { parseDuration } from "../project/duration.js";
import { toFinding } from "../queries/findings.js";
import {
  type FindingChange,
  fromRecord,
  saveChanges,
  type TrackedFinding,
} from "../records/findings/finding.js";
import { reviewIncidents } from "../records/incidents/review.js";
import type { StoreContext } from "../state/context.js";

type Until = TrackedFinding["snoozedUntil"];

export function endOfSnooze(duration: string, now: number): Until {
  if (duration === "forever") {
    return duration;
  }

  if (duration === "off") {
    return undefined;
  }

  const durationMs = parseDuration(duration);

  if (!durationMs || Number.isNaN(new Date(now + durationMs).getTime())) {
    throw new WatchError("usage", `"${duration}" is not a duration such as 4h, forever or off.`);
  }

  return now + durationMs;
}

/** A resolved finding keeps a timed snooze in case it returns. One muted for good stays listed. */
export function snoozeChange(before: TrackedFinding, until: Until): FindingChange {
  const resolvedAt = before.state === "resolved" ? before.changedAt : before.resolvedAt;
  const wasMuted = before.snoozedUntil === "forever";
  const finding = {
    ...before,
    resolvedAt,
    snoozedUntil: until,
    isNew: false,
    incidentId: wasMuted ? undefined : before.incidentId,
  };

  if (until === "forever") {
    return { kind: "muted", finding: { ...finding, state: "snoozed" } };
  }

  const [kind, state] =
    until === undefined ? (["unsnoozed", "open"] as const) : (["snoozed", "snoozed"] as const);

  return { kind, finding: { ...finding, state: resolvedAt === undefined ? state : "resolved" } };
}

export function snooze({ store, clock }: StoreContext, request: SnoozeRequest): Promise<Finding[]> {
  const { agent, key, host } = request;
  const now = clock.now();
  const until = endOfSnooze(request.duration, now);

  return store.transaction(async (tables) => {
    const records = await tables.findings.list({ agent, key, host });

    if (records.length === 0) {
      throw new WatchError("usage", `${agent} has no finding "${key}". See \`watchd findings\`.`);
    }

    await saveChanges(
      tables,
      records.map((record) => snoozeChange(fromRecord(record), until)),
      now,
    );
    await reviewIncidents(tables, now);

    return (await tables.findings.list({ agent, key, host })).map(fromRecord).map(toFinding);
  });
}
