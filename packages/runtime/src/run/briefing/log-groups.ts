import { isToolLog, type Logs, logPatterns } from "@watch/checks";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../util/clock.js";
import { groupBy, sumOf } from "../../util/lists.js";
import { findingsInFocus } from "./findings.js";
import type { Section } from "./layout.js";
import { indented, type Subject } from "./subject.js";

const BUCKET_MS = 5 * MINUTE_MS;
const MAX_SAMPLE_CHARS = 300;

/** A rate has changed if it differs by this factor, and by more entries than chance explains. */
const CHANGE = { factor: 3, count: 8 };

type Group = Logs["groups"][number];
type Bucket = Logs["buckets"][number];

interface Change {
  group: Group;
  words: string;
  /** Lower goes first. */
  rank: number;
}

/** A kind that is in several files, such as rotated ones, is one kind. Its newest entry speaks for it. */
function mergeByKey(groups: readonly Group[]): Group[] {
  return [...groupBy(groups, ({ key }) => key).values()].map((same) => ({
    ...same.reduce((newest, one) => ((one.last_at ?? "") > (newest.last_at ?? "") ? one : newest)),
    count: sumOf(same, ({ count }) => count),
    first_at: same.map(({ first_at }) => first_at).sort()[0],
  }));
}

function countOf({ key, request }: Group, buckets: readonly Bucket[]): number {
  return sumOf(buckets, ({ kinds, routes }) =>
    request
      ? (routes[`${request.method} ${request.route}`]?.statuses[request.status] ?? 0)
      : (kinds[key]?.count ?? 0),
  );
}

/** Compares the span of interest with as much of the day before it as the logs hold. */
function describeRate(group: Group, buckets: Bucket[], subject: Subject): string | undefined {
  const start = subject.since - (subject.since % BUCKET_MS);
  const earlier = buckets.filter(({ at }) => at < start);
  const earlierMs = start - (earlier[0]?.at ?? start);
  const count = countOf(group, buckets.slice(earlier.length));
  const expected = (countOf(group, earlier) * (subject.until - start)) / earlierMs;

  const [low, high] = [Math.min(count, expected), Math.max(count, expected)];
  const hasChanged = high >= CHANGE.factor * low && high - low >= CHANGE.count;

  return earlierMs >= HOUR_MS && hasChanged
    ? `${count} × since ${subject.timeOf(start)}, where the pace before would give ${Math.round(expected)}`
    : undefined;
}

function changeOf(group: Group, buckets: Bucket[], subject: Subject): Change[] {
  const { key, level, count, request, first_at = "", last_at } = group;
  const { leads, since, timeOf } = subject;
  const isLead = leads.some((lead) => lead.kind === "warning" && lead.key === key);
  const isTrouble = !["debug", "info"].includes(level) && !(request && request.status < 500);
  const firstAt = Date.parse(first_at);
  const rank = (isTrouble ? 1 : 3) + (request ? 2 : 0);

  if (isLead || firstAt >= since) {
    const words = `new, ${count} ×${first_at && ` since ${timeOf(firstAt)}`}`;

    return [{ group, words, rank: isLead ? 0 : rank }];
  }

  const rate = last_at && describeRate(group, buckets, subject);

  if (rate) {
    return [{ group, words: rate, rank }];
  }

  const isNamed = findingsInFocus(subject).some((finding) => finding.key.endsWith(`:${key}`));

  return isNamed || (isTrouble && !(Date.parse(last_at ?? "") < since - HOUR_MS))
    ? [{ group, words: `not new, ${count} × in all`, rank: isNamed ? 0 : 4 }]
    : [];
}

function describeChange({ group, words }: Change): string {
  const { level, path, template, values, latest, sample } = group;

  // A check raises it under this key if it persists, and then finds the model's finding there.
  const key = `${level === "warning" ? "warning" : "log"}:${group.key}`;

  return [
    `- ${level}, ${words}, in ${path}, key=${key}: ${template}`,
    values?.length && group.count > 1 && `  values: ${values.join(" | ")}`,
    indented(`newest: ${latest ?? sample}`, MAX_SAMPLE_CHARS),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Kinds of entry, at every level, that are new or have changed pace, and warnings that go on. */
export async function describeLogGroups(subject: Subject): Promise<Section[]> {
  const { logs = [], extraRoots = [], ignore } = subject.settings;
  const places = { logs, extraRoots };

  const result =
    logs !== "off" &&
    (await subject.read<Logs>("logs", {
      glob: logPatterns(places),
      since: new Date(subject.since - DAY_MS).toISOString(),
      ...(subject.run.now() - subject.until > BUCKET_MS && {
        until: new Date(subject.until).toISOString(),
      }),
      rotated: true,
      measure: "all",
      ignore,
    }));

  if (!result) {
    return [];
  }

  const shown = new Set(findingsInFocus(subject).map(({ key }) => key));
  const groups = result.groups.filter(({ path }) => !isToolLog(path, places));

  const changes = mergeByKey(groups)
    .filter(({ key, values }) => values?.length || !shown.has(`log:${key}`))
    .flatMap((group) => changeOf(group, result.buckets, subject))
    .sort((left, right) => left.rank - right.rank);

  return [
    {
      heading:
        "Kinds of log entry that are new or have changed; the usual are left out. A finding about one takes its key:",
      source: "logs",
      items: changes.map(describeChange),
      noun: "kind",
      more: "See watch.logs and watch.log_entries.",
      weight: 3,
    },
  ];
}
