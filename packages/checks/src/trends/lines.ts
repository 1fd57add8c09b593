import type { Group, KindCounts } from "@watch/logs";
import { z } from "zod";
import { type CheckContext, defineCheck, type Gap, type Look, type Sources } from "../check.js";
import { isOriginal, type Origins, originsOf, originsSchema } from "../logs/origins.js";
import type { Logs } from "../logs/read-logs.js";
import type { Series } from "../series.js";
import { BUCKET_MINUTES, DAY_MS } from "../time.js";
import {
  forEachSlice,
  isReadable,
  type Part,
  READ_TIMEOUT_MS,
  readFeed,
  type Slice,
  sliceSchema,
} from "./feed.js";
import { isStopped } from "./flow.js";
import {
  isTrouble,
  type Kind,
  kindSchema,
  newKind,
  noteKind,
  stepKind,
  type Traffic,
} from "./kinds.js";
import { followLags, lagsSchema, logsBefore, sightLags } from "./late-clocks.js";
import { isHealthCheck } from "./routes.js";
import { sightRising, sightStopped } from "./sight-lines.js";

const MAX_FREQUENT_KINDS = 80;
const MAX_RARE_KINDS = 150;

/** Long enough for a weekly job to be missed. */
const KIND_MEMORY_MS = 10 * DAY_MS;

const stateSchema = z.object({
  open: sliceSchema(z.object({ count: z.number(), first: z.number(), last: z.number() })),
  origins: originsSchema,
  kinds: z.record(z.string(), kindSchema),
  lags: lagsSchema.default({}),
});

type State = z.output<typeof stateSchema>;

const KINDS: Part<KindCounts> = {
  of: (bucket) => bucket.kinds,
  merge: (left, right) => ({
    count: left.count + right.count,
    first: Math.min(left.first, right.first),
    last: Math.max(left.last, right.last),
  }),
};

/** Warnings and errors come first, then what has come most often and most lately. */
function worthOf(kind: Kind, at: number): number {
  const isRaised = kind.surge !== undefined || isStopped(kind.flow);
  const weight = (isTrouble(kind) ? 4 : 1) * (isRaised ? 100 : 1);

  return (weight * Math.min(kind.buckets, 300)) / (1 + (at - kind.lastAt) / DAY_MS);
}

/** Rare kinds have room of their own, so that a new one is noticed however many are frequent. */
function trim({ kinds }: State, at: number): void {
  const entries = Object.entries(kinds);

  for (const [isFrequent, room] of [
    [true, MAX_FREQUENT_KINDS],
    [false, MAX_RARE_KINDS],
  ] as const) {
    const rivals = entries.filter(([, { flow }]) => (flow !== undefined) === isFrequent);

    if (rivals.length > room) {
      rivals.sort(([, left], [, right]) => worthOf(right, at) - worthOf(left, at));
    }

    for (const [index, [key, { lastAt }]] of rivals.entries()) {
      if (index >= room || at - lastAt > KIND_MEMORY_MS) {
        delete kinds[key];
      }
    }
  }
}

/** When the room for series is full, a kind gets one only by being worth more than another. */
function deservesSeries(kind: Kind, { kinds }: State, at: number): boolean {
  const frequent = Object.values(kinds).filter(({ flow }) => flow);

  return (
    frequent.length < MAX_FREQUENT_KINDS ||
    frequent.some((other) => 2 * worthOf(other, at) < worthOf(kind, at))
  );
}

function step(
  state: State,
  series: Series,
  slice: Slice<KindCounts>,
  canRead: (kind: Kind) => boolean,
  traffic: Traffic,
): void {
  const { at, counts, isCapped } = slice;

  for (const [key, kind] of Object.entries(state.kinds)) {
    const own = counts[key];
    const isFrequent = own !== undefined && noteKind(kind, own);
    const isCounted = own !== undefined || (!isCapped && canRead(kind));

    if (kind.flow ? isCounted : isFrequent && deservesSeries(kind, state, at)) {
      stepKind(key, kind, series, { at, count: own?.count ?? 0, traffic });
    }
  }
}

function addKinds(
  { kinds }: State,
  { counts }: Slice<KindCounts>,
  groups: ReadonlyMap<string, Group>,
  origins: Origins,
): void {
  for (const [key, { first }] of Object.entries(counts)) {
    const group = groups.get(key);

    if (group && !kinds[key]) {
      kinds[key] = newKind(group, first, isOriginal(origins, group.path, first));
    }
  }
}

/** How many times its usual requests the site has now, and 1 at the least. */
function loadOf({ buckets }: Logs, { series, now }: Sources): number {
  const usual = series.usual("requests", now).expected * BUCKET_MINUTES;
  const counts = buckets.map(({ routes }) =>
    Object.entries(routes).reduce(
      (sum, [name, { count }]) => sum + (isHealthCheck(name) ? 0 : count),
      0,
    ),
  );

  return usual > 0 ? Math.max(1, ...counts.map((count) => count / usual)) : 1;
}

async function look(context: CheckContext<State>): Promise<Look<State>> {
  const before = context.state;
  const { logs, groups, ended, open } = await readFeed(context, before?.open, KINDS);
  const origins = before?.origins ?? originsOf(groups, context.now);
  const lags = before ? followLags(before.lags, logs.groups, before.open.at, context.now) : {};
  const state: State = { kinds: {}, ...before, origins, open, lags };
  const byKey = new Map(groups.map((group) => [group.key, group]));

  for (const [key, kind] of Object.entries(state.kinds)) {
    kind.path = byKey.get(key)?.path ?? kind.path;
  }

  const paths = new Set([...groups, ...Object.values(state.kinds)].map(({ path }) => path));
  const unread = new Set([...paths].filter((path) => !isReadable(path, logs)));
  const canRead = ({ path }: Kind): boolean => !unread.has(path);

  // While no visitor comes, what visitors cause is not missed as well.
  const isTrafficGone =
    before !== undefined &&
    context.series.usual("requests", context.now).quietest >= 1 &&
    logs.buckets.every(({ routes }) => Object.keys(routes).length === 0);

  const traffic = { isGone: isTrafficGone, load: before ? loadOf(logs, context) : 1 };

  await forEachSlice(ended, context.signal, (slice) => {
    addKinds(state, slice, byKey, origins);
    step(state, context.series, slice, canRead, traffic);
    trim(state, slice.at);
  });

  // The next look will no longer have the groups that describe these.
  addKinds(state, open, byKey, origins);
  trim(state, open.at);

  const entries = Object.entries(state.kinds);
  const read = entries.filter(([, kind]) => canRead(kind));
  const hides = entries
    .filter(([, kind]) => !canRead(kind))
    .flatMap(([key]) => [`stopped:${key}`, `surge:${key}`, `warning:${key}`]);
  const gap: Gap = {
    kind: "skipped",
    subject: "Regular lines",
    reason: "a log was not read",
    hides,
  };

  // Only the next look can tell a log that has fallen silent from one whose clock is behind.
  const behind = new Set(before ? Object.keys(lags) : logsBefore(groups, context.now).keys());
  const onTime = read.filter(([, { path }]) => !behind.has(path));
  const held: Gap = {
    ...gap,
    reason: "the newest times in a log are well in the past",
    hides: read.filter(([, { path }]) => behind.has(path)).map(([key]) => `stopped:${key}`),
  };

  return {
    sightings: [
      ...sightStopped(onTime, open.counts, context),
      ...sightRising(read, context),
      ...sightLags(lags),
    ],
    gaps: [gap, held].filter((one) => one.hides?.length),
    state,
  };
}

export const linesCheck = defineCheck({
  id: "lines",
  declaration: {
    title: "The rhythm of the logs",
    needs: `It needs only the logs. It keeps a series for each of the ${MAX_FREQUENT_KINDS} most frequent kinds of line, at any level, and remembers ${MAX_RARE_KINDS} rarer ones.`,
    raises: {
      "stopped:*":
        "A regular line has stopped: a periodic job's is overdue, or a steady event's has paused for longer than chance explains.",
      "surge:*":
        "A known error comes 4 times as often as usual for 15 minutes, or a known warning for 25. More traffic allows as many more.",
      "clock:*":
        "A log dates its new entries well in the past, so no line of it is called stopped. This is told once.",
      "warning:*": "A new warning has kept coming for 25 minutes.",
    },
  },
  state: stateSchema,
  timeoutMs: READ_TIMEOUT_MS,
  applies: ({ settings }) => settings.logs !== "off",
  look,
});
