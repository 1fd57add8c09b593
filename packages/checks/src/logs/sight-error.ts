import type { Group } from "@watch/logs";
import type { Sources } from "../check.js";
import type { Facts, Sighting } from "../sighting.js";
import { describeDuration } from "../text.js";
import { BUCKET_MS, DAY_MS } from "../time.js";
import type { Logs } from "./read-logs.js";

/** A proxy and its application log the same failed request within this time of each other. */
const ECHO_MS = 2000;

function isEcho(left: Group, right: Group): boolean {
  const apartMs = Math.abs(Date.parse(left.first_at ?? "") - Date.parse(right.first_at ?? ""));

  return left.request !== undefined && left.count === right.count && !(apartMs > ECHO_MS);
}

function merge(earlier: Group, group: Group): Group {
  const times = [earlier, group]
    .flatMap(({ first_at, last_at }) => [first_at ?? [], last_at ?? []])
    .flat()
    .sort();

  return {
    ...earlier,
    count: earlier.count + (isEcho(earlier, group) ? 0 : group.count),
    first_at: times[0],
    last_at: times.at(-1),
    former_keys: [...new Set([earlier, group].flatMap(({ former_keys = [] }) => former_keys))],
  };
}

/** One error is one problem, in however many files it is. The worst file speaks for it. */
export function errorsIn({ groups }: Logs): Group[] {
  const merged = new Map<string, Group>();

  for (const group of groups.filter(({ level }) => level === "error" || level === "fatal")) {
    const earlier = merged.get(group.key);

    merged.set(group.key, earlier ? merge(earlier, group) : group);
  }

  return [...merged.values()];
}

export function epochOf(time: string | undefined): number | undefined {
  return time === undefined ? undefined : Date.parse(time);
}

export function titleOf({ template }: Group): string {
  return template.replaceAll("<*>", "…").replace(/:$/, "").trim() || "An error with no message";
}

/** Of the requests since failures began. Routes that fail together share that start, so that they add up. */
function shareOf({ count, first_at }: Group, { buckets, groups }: Logs): number | undefined {
  const firstAt = epochOf(first_at) ?? 0;
  const since = groups
    .filter(({ request }) => request && request.status >= 500)
    .filter(({ last_at }) => (epochOf(last_at) ?? 0) + BUCKET_MS > firstAt)
    .reduce((earliest, other) => Math.min(earliest, epochOf(other.first_at) ?? earliest), firstAt);

  const total = buckets
    .filter(({ at }) => at + BUCKET_MS > since)
    .flatMap(({ routes }) => Object.values(routes))
    .reduce((sum, route) => sum + route.count, 0);

  return total >= count ? count / total : undefined;
}

/** Only the same route counts: a proxy serves others by itself, or from another upstream. */
function recoveryOf(
  { last_at: failedAt, request: failed }: Group,
  { groups }: Logs,
): number | undefined {
  const successes = groups
    .filter(({ request }) => request && request.status < 400 && request.route === failed?.route)
    .flatMap(({ last_at }) => (last_at && failedAt && last_at > failedAt ? last_at : []));

  return epochOf(successes.sort().at(-1));
}

function factsOf(group: Group, logs: Logs): Facts {
  const { count, request, latest, sample } = group;
  const times = { firstAt: epochOf(group.first_at), lastAt: epochOf(group.last_at) };

  if (!request) {
    return { cause: "exception", kind: "event", count, ...times, trace: latest ?? sample };
  }

  return {
    cause: "failing_requests",
    kind: "event",
    count,
    ...times,
    routes: [`${request.method} ${request.route}`],
    share: shareOf(group, logs),
    recoveredAt: recoveryOf(group, logs),
    series: "requests:5xx",
  };
}

/** To Rails, any exception that ends one request is fatal. */
function isFatal({ level, sample }: Group): boolean {
  return level === "fatal" && !sample.startsWith("F, [");
}

/** The sample shows one value of each variable part. This tells where there were others. */
function varietyOf({ values = [] }: Group): string {
  const varied = values.filter((value) => /, | rising to /.test(value));

  return varied.length > 0 ? `\nValues: ${varied.join("; ")}` : "";
}

function ageOf({ last_at }: Group, now: number): number {
  return now - (epochOf(last_at) ?? 0);
}

/**
 * An error at the end of an idle log says how old it is. It wakes nobody if other logs have gone on
 * since. If none has, it may be why the application stopped.
 */
function withAge(sighting: Sighting, group: Group, { groups }: Logs, now: number): Sighting {
  const detail = `Last logged ${describeDuration(ageOf(group, now))} ago. ${sighting.detail}`;

  return groups.some((other) => ageOf(other, now) < DAY_MS)
    ? { ...sighting, detail, severity: "minor", facts: { ...sighting.facts, share: undefined } }
    : { ...sighting, detail };
}

export function sightError(group: Group, logs: Logs, { settings, now }: Sources): Sighting {
  const { key, count, path, first_line, last_at, sample, former_keys } = group;
  const isOld = logs.idle_files?.includes(path) && last_at && ageOf(group, now) >= DAY_MS;

  const sighting: Sighting = {
    key: `log:${key}`,
    formerKeys: former_keys?.map((former) => `log:${former}`),
    severity: isFatal(group) || count >= settings.errorBurst ? "major" : "minor",
    title: titleOf(group),
    detail: `${count} ×, first at ${path}:${first_line}\n${sample}${varietyOf(group)}`,
    facts: factsOf(group, logs),
  };

  return isOld ? withAge(sighting, group, logs, now) : sighting;
}
