import { type Forecast, forecastFull } from "@watch/signals";
import { z } from "zod";
import { type CheckContext, defineCheck, type Look, type Sources } from "../check.js";
import { disksOf } from "../host/disk.js";
import { type Host, heaviestProcesses, readHost } from "../host/read-host.js";
import type { Sighting } from "../sighting.js";
import { HOUR_MS, MINUTE_MS } from "../time.js";
import { clockTime, rounded, span } from "../wording.js";

/** A pace that has held for longer is trusted further ahead. */
const WINDOWS = [
  { lengthMs: 34 * MINUTE_MS, horizonMs: 12 * HOUR_MS },
  { lengthMs: 69 * MINUTE_MS, horizonMs: 16 * HOUR_MS },
  { lengthMs: 3 * HOUR_MS, horizonMs: 24 * HOUR_MS },
];

const KEPT_MS = 8 * HOUR_MS;
const MIN_SPACING_MS = 4 * MINUTE_MS;
const MAJOR_WITHIN_MS = 6 * HOUR_MS;

/** For a young climb at an hour whose habits are not known yet, which may be a nightly backup. */
const DOUBTFUL_MAJOR_WITHIN_MS = 2 * HOUR_MS;

/** A fall of this many points ends a climb. Three such ends in two days are a habit. */
const FALL_POINTS = 5;
const HABITUAL_PEAKS = 3;

/** How long a process may take to get its memory back after a restart. */
const REFILL_MS = 6 * HOUR_MS;

/** A climb of memory that ended below this did no harm, whatever was forecast. */
const HARMLESS_PEAK_PERCENT = 70;

const sampleSchema = z.object({ at: z.number(), value: z.number() });
const gaugeSchema = z.object({
  samples: z.array(sampleSchema),
  peaks: z.array(sampleSchema.extend({ wasRaised: z.boolean().optional() })),
  raisedAt: z.number().optional(),
});
const stateSchema = z.record(z.string(), gaugeSchema);

type Gauge = z.output<typeof gaugeSchema>;
type State = z.output<typeof stateSchema>;

interface Resource {
  /** The name of its series. */
  name: string;
  title: string;
  percent: number;
  /** Memory wanders by itself, so it must rise further, and is forecast less far. */
  isMemory: boolean;
  advice: string;
}

function resourcesOf(host: Host): Resource[] {
  const memories = [
    { name: "memory", title: "Memory", percent: host.memory?.used_percent },
    {
      name: "memory:container",
      title: "The container's memory",
      percent: host.container?.memory_used_percent,
    },
  ];
  const advice = `A process may be leaking.\n${heaviestProcesses(host, "memory_bytes")}`.trim();

  return [
    ...disksOf(host).map(({ mount, used_percent }) => ({
      name: `disk:${mount}`,
      title: `The disk at ${mount}`,
      percent: used_percent,
      isMemory: false,
      advice: `To see what is growing: find ${mount} -xdev -mmin -30 -size +100M`,
    })),
    ...memories.flatMap(({ percent, ...memory }) =>
      percent === undefined ? [] : [{ ...memory, percent, isMemory: true, advice }],
    ),
  ];
}

function withSample({ samples, peaks, raisedAt }: Gauge, at: number, value: number): Gauge {
  const kept = samples.filter((sample) => sample.at < at && at - sample.at <= KEPT_MS);
  const last = kept.at(-1);

  if (last && at - last.at < MIN_SPACING_MS) {
    return { samples: kept, peaks, raisedAt };
  }

  return last && last.value - value >= FALL_POINTS
    ? {
        samples: [{ at, value }],
        peaks: [...peaks, { ...last, wasRaised: raisedAt !== undefined }].slice(-HABITUAL_PEAKS),
      }
    : { samples: [...kept, { at, value }], peaks, raisedAt };
}

/** A rise must stand out from how far the number has lately fallen by itself in as many samples. */
function leastRise(samples: Gauge["samples"], count: number, isMemory: boolean): number {
  const falls = samples
    .slice(count - 1)
    .map(({ value }, index) => (samples[index]?.value ?? value) - value);
  const memoryPoints = samples.length < 24 ? 4 : 2;

  return Math.max(isMemory ? memoryPoints : 0.4, ...falls.map((fall) => 2 * fall));
}

function forecastOf(
  { samples, raisedAt }: Gauge,
  { isMemory }: Resource,
  windows = WINDOWS,
): (Forecast & { since: number }) | undefined {
  const last = samples.at(-1) ?? { at: 0, value: 0 };

  for (const { lengthMs, horizonMs } of windows) {
    const start = samples.findLastIndex(({ at }) => last.at - at >= lengthMs);
    const window = start < 0 ? [] : samples.slice(Math.max(0, Math.min(start, samples.length - 6)));
    const [first = last] = window;
    const hasRisen = last.value - first.value >= leastRise(samples, window.length, isMemory);
    const forecast = hasRisen ? forecastFull(window, 100) : undefined;
    const reachMs = horizonMs * (isMemory ? 2 / 3 : 1) * (raisedAt === undefined ? 1 : 1.5);

    if (forecast && forecast.fullAt - last.at <= reachMs) {
      return { ...forecast, since: first.at };
    }
  }

  return undefined;
}

/** After a restart, a process takes its memory back. That is a leak only past the earlier level. */
function isRefilling({ isMemory, percent }: Resource, peaks: Gauge["peaks"], now: number): boolean {
  return (
    isMemory &&
    peaks.some(
      ({ at, value, wasRaised }) =>
        (!wasRaised || value < HARMLESS_PEAK_PERCENT) &&
        now - at < REFILL_MS &&
        percent <= value + 2,
    )
  );
}

/** A climb that has always ended by itself: at about this level, or within hours of this time. */
function isHabit(
  resource: Resource,
  { peaks }: Gauge,
  { perHour }: Forecast,
  { series, now }: Sources,
): boolean {
  const { name, percent } = resource;
  const recent = peaks.filter(({ at, value }) => now - at < 48 * HOUR_MS && value < 95);
  const growth = series.usual(`growth:${name}`, now);
  const later = series.usual(`growth:${name}`, now + 6 * HOUR_MS);

  return (
    isRefilling(resource, recent, now) ||
    (recent.length >= HABITUAL_PEAKS && recent.every(({ value }) => percent <= value + 2)) ||
    (["hour", "weekday"].includes(growth.basis) &&
      perHour <= growth.high &&
      later.expected < perHour / 4 &&
      percent + perHour < 97)
  );
}

/** The pace over the last quarter of an hour, whose baseline learns of a nightly backup. */
function recordGrowth(
  { name, title }: Resource,
  { samples }: Gauge,
  { series, now }: Sources,
): void {
  const [from, to] = [samples.at(-4), samples.at(-1)];

  if (from && to?.at === now) {
    const value = ((to.value - from.value) * HOUR_MS) / (to.at - from.at);

    series.observe({
      name: `growth:${name}`,
      label: `${title}: growth in an hour`,
      unit: "percent",
      value,
    });
  }
}

function isDoubtful(resource: Resource, gauge: Gauge, { series, now }: Sources): boolean {
  const { basis } = series.usual(`growth:${resource.name}`, now);

  return !["hour", "weekday"].includes(basis) && !forecastOf(gauge, resource, WINDOWS.slice(1));
}

function sight(
  resource: Resource,
  gauge: Gauge,
  forecast: Forecast & { since: number },
  sources: Sources,
): Sighting {
  const { name, title, percent, advice } = resource;
  const leftMs = forecast.fullAt - sources.now;
  const majorMs = isDoubtful(resource, gauge, sources) ? DOUBTFUL_MAJOR_WITHIN_MS : MAJOR_WITHIN_MS;

  return {
    key: `filling:${name}`,
    severity: leftMs <= majorMs ? "major" : "minor",
    title: `${title} will be full in about ${span(leftMs)}: ${percent.toFixed(0)}% used, and growing by ${rounded(forecast.perHour)}% an hour`,
    detail: `At this pace it is full at ${clockTime(forecast.fullAt, sources)}. ${advice}`,
    facts: { cause: "separate", kind: "state", firstAt: forecast.since, series: name },
  };
}

async function look(context: CheckContext<State>): Promise<Look<State>> {
  const { shared, now } = context;
  const state: State = {};
  const sightings: Sighting[] = [];

  for (const resource of resourcesOf(await shared(readHost))) {
    const before = context.state?.[resource.name] ?? { samples: [], peaks: [] };
    const gauge = withSample(before, now, resource.percent);
    const forecast = forecastOf(gauge, resource);

    recordGrowth(resource, gauge, context);

    if (
      forecast &&
      (gauge.raisedAt !== undefined || !isHabit(resource, gauge, forecast, context))
    ) {
      gauge.raisedAt = now;
      sightings.push(sight(resource, gauge, forecast, context));
    } else if (now - (gauge.raisedAt ?? 0) > HOUR_MS / 2) {
      gauge.raisedAt = undefined;
    }

    state[resource.name] = gauge;
  }

  // Growth comes in fits, and a resource that was not measured has not stopped growing.
  const hides = Object.entries(context.state ?? {})
    .filter(([name, { raisedAt }]) => (state[name] ? state[name].raisedAt : raisedAt) !== undefined)
    .map(([name]) => `filling:${name}`)
    .filter((key) => !sightings.some((sighting) => sighting.key === key));
  const reason = "it is too early to say that the growth has ended";

  return {
    sightings,
    gaps: hides.length > 0 ? [{ kind: "skipped", subject: "Forecasts", reason, hides }] : [],
    state,
  };
}

export const runningOutCheck = defineCheck({
  id: "forecast",
  declaration: {
    title: "Disks and memory that are running out",
    needs: "It needs 35 minutes of looks, and six at the least.",
    raises: {
      "filling:*":
        "At a pace that has held for 35 minutes, a disk will be full within 12 hours or memory within 8. A pace that has held for 3 hours is forecast twice as far. Within 6 hours it is major. On the first day it may be a nightly backup, so it is major only within 2 hours, or once it has held for 70 minutes. Memory that only returns to its level before a restart is not raised.",
    },
  },
  state: stateSchema,
  look,
});
