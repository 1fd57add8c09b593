import type { KindCounts } from "@watch/logs";
import { createCadence } from "@watch/signals";
import type { Sources } from "../check.js";
import type { Sighting } from "../sighting.js";
import { listed } from "../text.js";
import { BUCKET_MINUTES, BUCKET_MS, DAY_MS, MINUTE_MS, NEW_NORMAL_MS } from "../time.js";
import { clockTime, rate, span } from "../wording.js";
import { isOngoing } from "./episode.js";
import { stopOf } from "./flow.js";
import { isError, isTrouble, type Kind } from "./kinds.js";

/** What strangers cause, whose coming and going says nothing about the application. */
export const FROM_STRANGERS =
  /not found(:|$)|no route|open\(\) .* failed|\b40[0-5]\b|invalid (user|http_host)|unauthori[sz]ed|forbidden|not allowed|bad request|csrf|preauth|disconnect(ed)? from (invalid|authenticating|…)|connection (closed|reset) by (?!peer)|(failed|invalid) (login|password)|(login|authentication) fail|client (prematurely )?(closed|disconnected|aborted)|limiting requests|ufw block/i;

/** Nobody misses these. `0 errors` and `failed=0` are not among them. */
const UNWELCOME =
  /(?<!… )\b(fail|error|retry|timed? ?out|slow|denied|refused|invalid)\w*\b(?![=:] ?…)/i;

const PERSISTENT_BUCKETS = 5;
const MAX_RAISED = 10;

type Entry = [key: string, kind: Kind];

function wordsOf({ text }: Kind): Set<string> {
  return new Set(text.toLowerCase().match(/\p{L}{3,}/gu));
}

/** A deploy may reword a line: a like one then begins where the old one ends. */
function isReworded(kind: Kind, all: readonly Entry[]): boolean {
  const words = wordsOf(kind);

  return all.some(([, other]) => {
    const isSuccessor =
      other.firstAt > kind.lastAt - BUCKET_MS && other.buckets > 1 && other !== kind;

    return (
      isSuccessor &&
      other.level === kind.level &&
      !UNWELCOME.test(other.text) &&
      [...wordsOf(other)].filter((word) => words.has(word)).length > 0.6 * words.size
    );
  });
}

/** How a line that is overdue usually comes. */
function missedRhythm(kind: Kind, now: number): string | undefined {
  const lateness = createCadence(kind.cadence).judge(now);

  // Runs that it has had since, too close together to count as such, mean that it is not a job now.
  if (lateness && kind.lastAt - lateness.lastAt < lateness.periodMs / 2) {
    const isMissed = lateness.late && now - lateness.dueAt < NEW_NORMAL_MS;

    return isMissed ? `every ${span(lateness.periodMs)}` : undefined;
  }

  // The lines of an import or a crawl end when it does.
  const isEstablished = kind.isOriginal || kind.lastAt - kind.firstAt >= DAY_MS;
  const stop = stopOf(kind.flow, 0, now);
  const isMissed = isEstablished && !UNWELCOME.test(kind.text);

  return stop && isMissed && now - stop.since < NEW_NORMAL_MS
    ? rate(stop.usualPerMinute)
    : undefined;
}

/** Lines of one log that stop together have one cause, and so one finding. */
export function sightStopped(
  all: readonly Entry[],
  open: Record<string, KindCounts>,
  sources: Sources,
): Sighting[] {
  const stopped = all
    .filter(([key, kind]) => !open[key] && !isTrouble(kind) && !FROM_STRANGERS.test(kind.text))
    .flatMap(([key, kind]) => {
      const rhythm = missedRhythm(kind, sources.now);

      return rhythm ? [{ key, kind, rhythm }] : [];
    })
    .filter(({ kind }) => !isReworded(kind, all))
    .sort((left, right) => right.kind.buckets - left.kind.buckets);

  const isTogether = (left: Kind, right: Kind): boolean =>
    left.path === right.path && Math.abs(left.lastAt - right.lastAt) <= 2 * BUCKET_MS;

  return stopped
    .filter((one) => stopped.find(({ kind }) => isTogether(kind, one.kind)) === one)
    .slice(0, MAX_RAISED)
    .map(({ key, kind, rhythm }) => {
      const others = stopped.filter((one) => one.kind !== kind && isTogether(one.kind, kind));
      const texts = others.map((one) => `"${one.kind.text}"`);
      const also = texts.length > 0 ? ` These stopped with it: ${listed(texts, 5)}.` : "";
      const isFalling = (kind.flow?.lull?.seen ?? 0) > 0;
      const since = isFalling ? (kind.flow?.lull?.since ?? kind.lastAt) : kind.lastAt;

      return {
        key: `stopped:${key}`,
        severity: kind.level === "debug" ? "minor" : "major",
        title: `"${kind.text}" has ${isFalling ? "nearly " : ""}stopped since ${clockTime(since, sources)}, usually ${rhythm}`,
        detail: `It is a regular line of ${kind.path}.${also} See whether the job or process that writes it still runs, and whether users can still get that far.`,
        facts: {
          cause: "silence",
          kind: "state",
          firstAt: since,
          series: kind.flow && `log:${key}`,
        },
      };
    });
}

function sightSurge([key, kind]: Entry, sources: Sources): Sighting[] {
  const { surge, text, path } = kind;

  if (!isOngoing(surge, sources.now) || !surge.isRaised) {
    return [];
  }

  const usual = surge.usual.expected || (kind.paceBefore ?? 0) / BUCKET_MINUTES;
  const usually = usual * 60 >= 1 ? rate(usual) : "under 1 an hour";

  return [
    {
      key: `surge:${key}`,
      severity: isError(kind) ? "major" : "minor",
      title: `"${text}" has surged to ${rate(surge.value)}, usually ${usually}, since ${clockTime(surge.since, sources)}`,
      detail: `${surge.affected} × so far, in ${path}. Look at its newest entries, and at what changed at that time.`,
      facts: {
        cause: "exception",
        kind: "state",
        firstAt: surge.since,
        lastAt: kind.lastAt,
        series: `log:${key}`,
      },
    },
  ];
}

function sightNewWarning([key, kind]: Entry, sources: Sources): Sighting[] {
  const { streak, text, path, lastAt } = kind;
  const isNew = !kind.isOriginal && streak.buckets >= 0.75 * kind.buckets;
  const persists = streak.buckets >= PERSISTENT_BUCKETS && lastAt - streak.since >= 20 * MINUTE_MS;
  const isCurrent = sources.now - lastAt <= 4 * BUCKET_MS && lastAt - streak.since < NEW_NORMAL_MS;

  if (kind.level !== "warning" || !isNew || !persists || !isCurrent) {
    return [];
  }

  return [
    {
      key: `warning:${key}`,
      severity: "minor",
      title: `New warning "${text}": ${streak.count} × since ${clockTime(streak.since, sources)}, hardly ever before`,
      detail: `It is in ${path}. Look at what changed at that time.`,
      facts: {
        cause: "exception",
        kind: "state",
        firstAt: streak.since,
        lastAt,
        series: `log:${key}`,
      },
    },
  ];
}

/** Known errors and warnings that surge, and new warnings that persist. */
export function sightRising(all: readonly Entry[], sources: Sources): Sighting[] {
  return all
    .filter(([, kind]) => isError(kind) || (isTrouble(kind) && !FROM_STRANGERS.test(kind.text)))
    .flatMap((entry) =>
      [...sightNewWarning(entry, sources), ...sightSurge(entry, sources)].slice(0, 1),
    )
    .slice(0, MAX_RAISED);
}
