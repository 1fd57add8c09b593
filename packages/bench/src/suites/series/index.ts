import { statSync } from "node:fs";
import { join } from "node:path";
import { createBaseline } from "@watch/signals";
import { openStore, type SeriesPoint, type Store } from "@watch/store";
import { seededRandom } from "@watch/testing/random";
import pg from "pg";
import type { Figure, SuiteOptions } from "../../suite.js";
import { DAY_MS, STEP_MS } from "../sites/site.js";

const SERIES = 300;
const DAYS = 90;
const MAX_MB = 50;
const START = Date.UTC(2027, 0, 1);

/** The last days are written and rolled up one by one. Earlier ones come as a log's history does. */
const DAYS_ONE_BY_ONE = 5;

/** Every digit of every point is noise, which no store can compress. */
async function fill(store: Store): Promise<void> {
  const random = seededRandom(1);
  const learner = createBaseline();

  const pointsOf = (fromDay: number, toDay: number, stepMs: number): SeriesPoint[] =>
    Array.from({ length: ((toDay - fromDay) * DAY_MS) / stepMs }, (_, index) => ({
      at: START + fromDay * DAY_MS + index * stepMs,
      value: 100 * random(),
      low: 10 * random(),
      high: 100 * random(),
    }));

  for (const point of pointsOf(0, 8, STEP_MS)) {
    learner.observe(point);
  }

  const { week, ...baseline } = learner.toJSON();

  for (let day = DAYS - DAYS_ONE_BY_ONE; day <= DAYS; day += 1) {
    const isFirst = day === DAYS - DAYS_ONE_BY_ONE;
    const at = START + day * DAY_MS - 1;

    await store.series.put(
      Array.from({ length: SERIES }, (_, index) => ({
        agent: "health",
        host: "web-1.example.com",
        name: `route:GET /api/v1/products/:id/${index}:p95`,
        at,
        details: {},
        baseline,
        week,
        points: isFirst ? pointsOf(0, day, 12 * STEP_MS) : pointsOf(day - 1, day, STEP_MS),
      })),
    );
    await store.series.rollUp(at);
  }

  await store.close();
}

async function bytesOnSqlite(dir: string): Promise<number> {
  const path = join(dir, "watchd.db");

  await fill(await openStore(path));

  return statSync(path).size;
}

async function bytesOnPostgres(adminUrl: string): Promise<number> {
  const name = `watch_bench_${process.pid}`;
  const admin = new pg.Client(adminUrl);
  const url = Object.assign(new URL(adminUrl), { pathname: `/${name}` });
  const size = async (): Promise<number> =>
    Number((await admin.query("select pg_database_size($1) as bytes", [name])).rows[0].bytes);

  await admin.connect();
  await admin.query(`create database ${name}`);

  try {
    const empty = await size();

    await fill(await openStore(url.href));

    return (await size()) - empty;
  } finally {
    await admin.query(`drop database ${name} with (force)`);
    await admin.end();
  }
}

function figureOf(where: string, bytes: number): Figure {
  return {
    name: `${SERIES} series over ${DAYS} days on ${where}`,
    measured: `${(bytes / 1e6).toFixed(1)} MB`,
    target: { text: `under ${MAX_MB} MB`, met: bytes < MAX_MB * 1e6 },
  };
}

export default async function* series({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const postgresUrl = process.env.WATCH_TEST_POSTGRES_URL;

  yield figureOf("SQLite", await bytesOnSqlite(scratchDir()));
  yield postgresUrl
    ? figureOf("Postgres", await bytesOnPostgres(postgresUrl))
    : { name: "Postgres", measured: "skipped: set WATCH_TEST_POSTGRES_URL" };
}
