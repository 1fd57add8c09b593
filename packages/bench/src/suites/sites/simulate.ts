import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { healthChecks, runChecks, SeriesLog, type Sighting } from "@watch/checks";
import { LogReader, type ReadRequest } from "@watch/logs";
import { FAULTS, type Fault } from "./faults.js";
import { DAY_MS, HOUR_MS, MINUTE_MS, type Profile, Site, STEP_MS } from "./site.js";

export const MONDAY = Date.UTC(2027, 2, 15);

const FAULT_MS = 75 * MINUTE_MS;
const AFTERMATH_MS = 45 * MINUTE_MS;

/** A finding that has not been seen for this long is over, and would be announced again. */
const RESOLVE_MS = 30 * MINUTE_MS;

const CHECKS = healthChecks.filter(({ id }) =>
  ["logs", "traffic", "lines", "logins", "disk", "memory", "forecast"].includes(id),
);

export interface Outcome {
  /** Minutes from the start of each fault to its finding. */
  faults: { name: string; minutes: number | undefined }[];
  /** Each look that brought a finding while nothing was wrong. */
  falseAlarms: string[];
}

/** Four faults on each weekday, from 8:00 to 18:00. Each seed moves them to other days and hours. */
function scheduleOf({ peak }: Profile, seed: number): (Fault & { startAt: number })[] {
  return FAULTS.filter(({ needsTraffic }) => !needsTraffic || peak > 5).map((fault, index) => {
    const slot = (index + 7 * seed) % 20;
    const startAt = MONDAY + Math.floor(slot / 4) * DAY_MS + (8 + 3 * (slot % 4)) * HOUR_MS;

    return { ...fault, startAt };
  });
}

export function hostOf({ diskPercent, memoryPercent }: Site): object {
  return {
    disk: {
      mount: "/",
      total_bytes: 1e11,
      free_bytes: 1e9 * (100 - diskPercent),
      used_percent: Number(diskPercent.toFixed(1)),
      inodes_used_percent: 10,
    },
    memory: { used_percent: Number(memoryPercent.toFixed(1)) },
    cpu: { cores: 4, load5: 1, load15: 1 },
    unavailable: [],
  };
}

export function writeStep(dir: string, { access, application }: ReturnType<Site["step"]>): void {
  appendFileSync(join(dir, "access.log"), access);
  appendFileSync(join(dir, "app.log"), application);
}

/** Gives a function that takes one look, with health's own checks, at the real files in a folder. */
function openHealth(dir: string, site: Site): (now: number) => Promise<Sighting[]> {
  const logs = [join(dir, "access.log"), join(dir, "app.log")];
  const baselines = new Map<string, unknown>();
  let states = {};
  let cursor: string | undefined;

  return async (now) => {
    const series = new SeriesLog(now, baselines);
    const reader = new LogReader({
      now: () => now,
      cursor: {
        previous: cursor,
        onAdvance(next) {
          cursor = next;
        },
      },
    });

    const capabilities = {
      logs: (request: ReadRequest) => reader.read(logs, request),
      system_metrics: () => hostOf(site),
    };
    const looks = await runChecks(CHECKS, {
      capabilities,
      settings: { logs },
      states,
      series,
      now,
    });
    const failure = looks.flatMap(({ gaps }) => gaps).find(({ kind }) => kind === "failed");

    if (failure) {
      throw new Error(`${failure.subject}: ${failure.reason}`);
    }

    for (const [name, { baseline }] of series.observed) {
      baselines.set(name, baseline.toJSON());
    }

    states = Object.fromEntries(looks.map(({ id, state }) => [id, state]));

    return looks.flatMap(({ sightings }) => sightings);
  };
}

/** Writes some days of logs, then looks every five minutes for a week. */
export async function simulateSite(
  dir: string,
  profile: Profile,
  historyDays: number,
  seed: number,
): Promise<Outcome> {
  const site = new Site(profile, seed);
  const look = openHealth(dir, site);
  const schedule = scheduleOf(profile, seed);
  const caughtAt = new Map<Fault, number>();
  const seenAt = new Map<string, number>();
  const falseAlarms: string[] = [];

  for (let at = MONDAY - historyDays * DAY_MS; at < MONDAY; at += STEP_MS) {
    writeStep(dir, site.step(at));
  }

  for (let at = MONDAY; at < MONDAY + 7 * DAY_MS; at += STEP_MS) {
    const fault = schedule.find(
      ({ startAt }) => startAt <= at && at < startAt + FAULT_MS + AFTERMATH_MS,
    );
    const sinceMs = at - (fault?.startAt ?? 0);
    const now = at + STEP_MS;

    writeStep(dir, site.step(at, sinceMs < FAULT_MS ? fault : undefined));

    const sightings = (await look(now)).filter(({ once }) => !once);
    const fresh = sightings.filter(({ key }) => now - (seenAt.get(key) ?? 0) > RESOLVE_MS);

    if (fault) {
      if (!caughtAt.has(fault) && fresh.some(({ key }) => fault.keys.test(key))) {
        caughtAt.set(fault, now);
      }
    } else if (fresh.length > 0) {
      falseAlarms.push(
        `${new Date(now).toUTCString().replace(/,.{12}(.{6}).*/, "$1")}, ${fresh[0]?.title}`,
      );
    }

    for (const { key } of sightings) {
      seenAt.set(key, now);
    }
  }

  const faults = schedule.map((fault) => {
    const at = caughtAt.get(fault);

    return { name: fault.name, minutes: at && (at - fault.startAt) / MINUTE_MS };
  });

  return { faults, falseAlarms };
}
