import { z } from "zod";
import type { Look } from "../check.js";
import type { Sighting, TimelineEvent } from "../sighting.js";
import { counted, describeDuration } from "../text.js";
import { MINUTE_MS } from "../time.js";

/** This many restarts in a row, with less than this between them on average, are a loop. */
const LOOP = { restarts: 3, maxIntervalMs: 6 * MINUTE_MS };

/** At the first look, a process this young with restarts behind it is taken to be in a loop. */
const JUST_STARTED_MS = 10_000;

/** A process, container or unit, as its manager describes it. */
export interface Service {
  name: string;
  /** `failed` may have been so for months, `failing` is trouble now, and `stopped` is on purpose. */
  condition: "up" | "stopped" | "failed" | "failing";
  /** In the manager's own words. */
  status: string;
  /** How often the manager has restarted it. */
  restarts?: number;
  /** The same for each process of a cluster. */
  restartsOfEach?: number[];
  /** Epoch milliseconds. */
  startedAt?: number;
  wasKilledForMemory?: boolean;
}

const historySchema = z.object({
  restarts: z.number().optional(),
  restartsOfEach: z.array(z.number()).optional(),
  startedAt: z.number().optional(),
  wasKilledForMemory: z.boolean().optional(),
  /** The restarts in an unbroken series of looks, and when the look before them was. */
  streak: z.object({ count: z.number(), since: z.number() }).optional(),
});

export const stateSchema = z.object({
  lookedAt: z.number().optional(),
  /** Those that have been down ever since the first look. */
  inherited: z.array(z.string()),
  services: z.record(z.string(), historySchema).default({}),
});

type History = z.output<typeof historySchema>;
export type State = z.output<typeof stateSchema>;

function follow(service: Service, state: State | undefined): History {
  const { restarts, restartsOfEach, startedAt, wasKilledForMemory } = service;
  const before = state?.services[service.name];
  const fresh = Math.max(
    ...(restartsOfEach ?? [restarts ?? 0]).map(
      (count, index) =>
        count - (before?.restartsOfEach?.[index] ?? before?.restarts ?? Number.POSITIVE_INFINITY),
    ),
  );
  const { count = 0, since = state?.lookedAt ?? 0 } = before?.streak ?? {};
  const streak = fresh > 0 ? { count: count + fresh, since } : undefined;

  return { restarts, restartsOfEach, startedAt, wasKilledForMemory, streak };
}

/** How it is looping, if it is. */
function describeLoop(service: Service, state: State | undefined, now: number): string | undefined {
  const { restarts = 0, startedAt = 0 } = service;
  const { count = 0, since = 0 } = follow(service, state).streak ?? {};

  if (count >= LOOP.restarts && (now - since) / count < LOOP.maxIntervalMs) {
    return `${counted(count, "restart")} in ${describeDuration(now - since)}`;
  }

  const isFirstSight = state?.services[service.name] === undefined;

  return isFirstSight && restarts >= LOOP.restarts && now - startedAt < JUST_STARTED_MS
    ? `${counted(restarts, "restart")} so far`
    : undefined;
}

/** Most hosts have something that failed long ago and that nobody needs. */
function isInherited({ name, condition }: Service, state: State | undefined): boolean {
  return condition === "failed" && (state?.inherited.includes(name) ?? true);
}

/** What is wrong with a service, to follow its name in a title. */
function troubleOf(service: Service, state: State | undefined, now: number): string | undefined {
  const { name, condition, status, wasKilledForMemory } = service;
  const loop = condition === "stopped" ? undefined : describeLoop(service, state, now);
  const isDown = condition === "failed" || condition === "failing";
  const before = state?.services[name];

  if (loop) {
    return `keeps restarting${wasKilledForMemory ? " for lack of memory" : ""} (${loop})`;
  }

  if (wasKilledForMemory && (isDown || (before && !before.wasKilledForMemory))) {
    return `${isDown ? "was" : "had a process"} killed for lack of memory (${status})`;
  }

  if (!isDown) {
    return undefined;
  }

  return `is ${status.includes("unhealthy") ? "unhealthy" : "down"} (${status})`;
}

function restartOf(service: Service, state: State | undefined): TimelineEvent[] {
  const { name, condition, startedAt, restarts = 0 } = service;
  const before = state?.services[name];
  const isRestart =
    (startedAt ?? 0) > (before?.startedAt ?? Number.POSITIVE_INFINITY) ||
    restarts > (before?.restarts ?? restarts);

  return isRestart && condition === "up"
    ? [{ kind: "restart", title: `${name} restarted`, at: startedAt }]
    : [];
}

export function judgeServices(
  manager: { id: string; firstStep(name: string): string },
  services: Service[],
  state: State | undefined,
  now: number,
): Look<State> {
  const sightings = services.flatMap((service): Sighting[] => {
    const trouble = troubleOf(service, state, now);
    const isOld = isInherited(service, state);
    const cause = service.wasKilledForMemory ? "resource_exhausted" : "process_down";

    const sighting: Sighting = {
      key: `${manager.id}:${service.name}`,
      severity: isOld ? "minor" : "major",
      title: `${service.name} ${trouble}`,
      detail: `To see why: ${manager.firstStep(service.name)}`,
      facts: { cause: isOld ? "separate" : cause, kind: "state" },
    };

    return trouble ? [sighting] : [];
  });

  return {
    sightings,
    events: services.flatMap((service) => restartOf(service, state)),
    state: {
      lookedAt: now,
      inherited: services.filter((one) => isInherited(one, state)).map(({ name }) => name),
      services: Object.fromEntries(services.map((one) => [one.name, follow(one, state)])),
    },
    summary: `${sightings.length} down`,
  };
}
