import type { TimelineEvent } from "@watch/checks";
import type { Tables, TimelineRecord } from "@watch/store";
import { z } from "zod";
import { parseStored, SHARED } from "../state/state-table.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../util/clock.js";

/** One restart logs several lines, and several agents may read them. */
const SAME_EVENT_MS = MINUTE_MS;
const MAX_EVENTS_PER_LOOK = 50;

/** What happened this long before an incident may have caused it. */
const LEAD_IN_MS = HOUR_MS;

const deploySchema = z.object({ commits: z.array(z.string()).default([]) });

/** Stores deploys, restarts and migrations, each once. Inside a transaction. */
export async function recordEvents(
  tables: Tables,
  host: string,
  events: readonly TimelineEvent[],
  now: number,
): Promise<void> {
  for (const { kind, title: text, commits, ...event } of events.slice(-MAX_EVENTS_PER_LOOK)) {
    const at = Math.max(0, Math.min(event.at ?? now, now));
    const nearby = await tables.timeline.list({
      incidentId: null,
      since: at - SAME_EVENT_MS,
      until: at + SAME_EVENT_MS,
    });

    if (!nearby.some((entry) => entry.host === host && entry.text === text)) {
      await tables.timeline.append([
        { host, at, kind, text, incidentId: null, details: { commits } },
      ]);
    }
  }
}

/** Notes what Watch or the owner did, about one incident or none. */
export function noteOnTimeline(
  tables: Tables,
  entry: Omit<TimelineRecord, "host" | "details">,
): Promise<void> {
  return tables.timeline.append([{ ...entry, host: SHARED, details: {} }]);
}

/** What belongs to no single incident, from shortly before one began. Oldest first. */
export function eventsAround(
  tables: Tables,
  startedAt: number,
  until: number,
): Promise<TimelineRecord[]> {
  return tables.timeline.list({ incidentId: null, since: startedAt - LEAD_IN_MS, until });
}

/** When each commit that was deployed in the day before `at` was. */
export async function recentlyDeployed(tables: Tables, at: number): Promise<Map<string, number>> {
  const entries = await tables.timeline.list({ incidentId: null, since: at - DAY_MS });

  return new Map(
    entries.flatMap((entry) =>
      parseStored(deploySchema, entry.details, "deploy").commits.map((commit) => [
        commit,
        entry.at,
      ]),
    ),
  );
}
