import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { LogReader } from "@watch/logs";
import { scratchDir } from "@watch/testing/scratch";
import { healthChecks, runChecks, SeriesLog } from "../src/index.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const TUESDAY = Date.UTC(2027, 2, 16);

const IDS = ["logs", "traffic", "lines", "logins", "forecast"];

export function request(at, route, { status = 200, ms = 100, client = "198.51.100.1" } = {}) {
  const [, day, month, year, time] = new Date(at).toUTCString().split(" ");

  return `${client} - - [${day}/${month}/${year}:${time} +0000] "${route} HTTP/1.1" ${status} 9 "-" "curl" rt=${(ms / 1000).toFixed(3)}`;
}

export const line = (at, text) => `${new Date(at).toISOString()} ${text}`;
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const isEvery = (period, at) => at % period === 0;

/** Two requests a minute on each of three routes. `change` gives a route's options, or null for none. */
export function visitors(at, change = () => ({})) {
  return ["GET /", "GET /search", "GET /cart"].flatMap((route) =>
    change(route) === null ? [] : times(2, () => request(at, route, change(route))),
  );
}

/** Health's learning checks on a real log, which `write(minute)` fills minute by minute. */
export function shop(start = TUESDAY + 10 * HOUR) {
  const path = join(scratchDir({ "app.log": "" }), "app.log");
  const baselines = new Map();
  const host = { disk: 50, memory: 50 };
  let [now, states, cursor] = [start, {}, undefined];

  function textFor(duration, write) {
    const lines = times(duration / MINUTE, (index) => write(now + index * MINUTE) || []);

    now += duration;

    return lines.flat(2).reduce((text, one) => (one ? `${text}${one}\n` : text), "");
  }

  async function look() {
    const series = new SeriesLog(now, baselines);
    const onAdvance = (next) => (cursor = next);
    const reader = new LogReader({ now: () => now, cursor: { previous: cursor, onAdvance } });

    const looks = await runChecks(
      healthChecks.filter(({ id }) => IDS.includes(id)),
      {
        capabilities: {
          logs: (args) => reader.read([path], args),
          system_metrics: () => ({
            disk: { mount: "/", used_percent: host.disk },
            memory: { used_percent: host.memory },
          }),
        },
        settings: { logs: [path], timezone: "Europe/Paris" },
        ...{ states, series, now },
      },
    );

    for (const [name, { baseline }] of series.observed) {
      baselines.set(name, JSON.parse(JSON.stringify(baseline)));
    }

    states = JSON.parse(
      JSON.stringify(Object.fromEntries(looks.map((one) => [one.id, one.state]))),
    );

    const sightings = looks.flatMap((one) => one.sightings);
    const gaps = looks.flatMap((one) => one.gaps);

    return { sightings, gaps, titles: sightings.map(({ title }) => title), states };
  }

  return {
    host,
    baselines,
    look,
    rotated: (duration, write) => writeFileSync(`${path}.1.gz`, gzipSync(textFor(duration, write))),
    removeLog: () => rmSync(path),

    /** Logs for so long, then looks once. */
    after(duration, write) {
      const text = textFor(duration, write);

      if (text) {
        appendFileSync(path, text);
      }

      return look();
    },
  };
}
