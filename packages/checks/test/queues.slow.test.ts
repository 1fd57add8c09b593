import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { startRedis } from "@watch/testing/own-servers";
import { scratchDir } from "@watch/testing/scratch";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { describe, expect, it, onTestFinished } from "vitest";
import { queuesCheck } from "../src/queues/queues.js";
import { watcher } from "./servers.js";

/** Holds `venv`, with RQ and Celery, and `node_modules`, with BullMQ. */
const LIBRARIES = process.env.WATCH_TEST_QUEUES_DIR;

const python = (code) => (server) =>
  execFileSync(join(LIBRARIES, "venv/bin/python"), ["-c", `url = "${server.url}/2"\n${code}`], {
    stdio: "pipe",
  });

const node = (code) => (server) =>
  execFileSync(
    process.execPath,
    [
      "-e",
      `const { Queue, Worker } = require("bullmq"), connection = { host: "127.0.0.1", port: ${server.port}, db: 2 };
      (async () => { ${code}; process.exit() })()`,
    ],
    { cwd: LIBRARIES },
  );

const commands = (input) => (server) =>
  execFileSync("redis-cli", ["-p", String(server.port), "-n", "2"], { input });

/** Workers get no thread that listens for commands, which they would wait for at their end. */
const RQ = `import rq, redis
queue = rq.Queue('mail', connection=redis.from_url(url))
rq.SimpleWorker.subscribe = lambda self: None
`;
const CELERY = "import celery\napp = celery.Celery(broker=url)\n";
const twelve = (line) => Array.from({ length: 12 }, (_, index) => line(index)).join("\n");

/** Each adds 12 jobs, takes one, and has the rest fail. */
const WITH_LIBRARY = {
  rq: {
    add: python(`${RQ}for _ in range(12): queue.enqueue('math.sqrt', -1)`),
    take: python(
      `${RQ}rq.SimpleWorker([queue], connection=queue.connection).work(burst=True, max_jobs=1)`,
    ),
    fail: python(`${RQ}rq.SimpleWorker([queue], connection=queue.connection).work(burst=True)`),
  },
  celery: {
    add: python(
      `${CELERY}for i in range(12): app.send_task('send', queue='mail', priority=i % 2 * 6)`,
    ),
    take: python(`${CELERY}app.connection().SimpleQueue('mail').get(timeout=9).ack()`),
  },
  bullmq: {
    add: node(`const queue = new Queue("mail", { connection });
      for (let i = 0; i < 12; i++) await queue.add("send", {}, { priority: i % 2 })`),
    take: node(`const job = await new Worker("mail", null, { connection }).getNextJob("t");
      await job.moveToCompleted("", "t", false)`),
    fail: node(`let left = 11;
      await new Promise((end) => new Worker("mail", () => { throw new Error("no") }, { connection })
        .on("failed", () => --left || end()))`),
  },
};

/** Neither npm nor PyPI has these, so their keys are written by hand. */
const BY_HAND = {
  sidekiq: {
    add: commands(`SADD queues mail\n${twelve((id) => `LPUSH queue:mail job-${id}`)}`),
    take: commands("RPOP queue:mail"),
    fail: commands(`DEL queue:mail\n${twelve((id) => `ZADD retry ${id} job-${id}`)}`),
  },
  laravel: {
    add: commands(
      twelve(
        (id) =>
          `RPUSH shop_database_queues:mail job-${id}\nRPUSH shop_database_queues:mail:notify 1`,
      ),
    ),
    take: commands("LPOP shop_database_queues:mail"),
  },
};

async function redis() {
  const server = await startRedis(["--enable-debug-command", "local"]);

  onTestFinished(() => server.stop());

  return { server, look: watcher(queuesCheck, { redis: server.url }) };
}

async function followsQueue(system, { add, take, fail }) {
  const { server, look } = await redis();
  const id = `cache/2:${system}:mail`;

  add(server);
  expect(await look()).toMatchObject({
    sightings: [],
    gaps: [],
    values: { [`queue:${id}:waiting`]: 12 },
  });
  expect((await look()).sightings).toMatchObject([
    {
      key: `queue:backlog:${id}`,
      severity: "major",
      title: expect.stringContaining("mail is not being worked: 12 jobs"),
    },
  ]);

  take(server);
  expect(await look()).toMatchObject({ sightings: [], values: { [`queue:${id}:waiting`]: 11 } });

  if (fail) {
    fail(server);
    expect((await look()).sightings).toMatchObject([
      { key: expect.stringContaining(`queue:failed:cache/2:${system}`) },
    ]);
    expect((await look({ minutes: 60 })).sightings).toEqual([]);
  }
}

describe("queues in Redis", () => {
  it.runIf(LIBRARIES).each(Object.entries(WITH_LIBRARY))("follows %s", followsQueue);
  it.each(Object.entries(BY_HAND))("follows %s", followsQueue);

  it.runIf(LIBRARIES)("counts BullMQ's delayed jobs once they are overdue", async () => {
    const { server, look } = await redis();

    node(`const queue = new Queue("mail", { connection });
      for (const delay of [1000, 1000, 86400000]) await queue.add("send", {}, { delay })`)(server);
    await look();

    expect((await look()).sightings).toMatchObject([
      { title: expect.stringContaining("not being worked: 2 jobs") },
    ]);
  });

  it("sees new failures in a list that BullMQ trims to one length", async () => {
    const { server, look } = await redis();
    const failedAt = (at) => twelve((id) => `ZADD bull:mail:failed ${at} job-${id}`);

    commands(`HSET bull:mail:meta a 1\nSET bull:mail:id 1\n${failedAt(1)}`)(server);
    expect((await look()).sightings).toEqual([]);

    commands(failedAt(Date.now()))(server);
    expect((await look()).sightings).toMatchObject([
      { title: "The BullMQ queue mail has had 12 failed jobs within an hour" },
    ]);
  });

  it("raises a backlog that keeps growing while it is worked, and not one that drains", async () => {
    const { server, look } = await redis();
    const titles = [];

    for (const [round, added] of [3, 3, 3, 3, 0, 0].entries()) {
      const lines = Array.from({ length: added }, () =>
        twelve((id) => `RPUSH queues:mail job-${round}-${id}`),
      );

      commands([...lines, `LPOP queues:mail ${added ? 1 : 40}`].join("\n"))(server);
      titles.push((await look()).sightings.map(({ title }) => title).join());
    }

    expect(titles).toEqual([
      "",
      "",
      "",
      "The Laravel queue mail keeps growing: 140 jobs wait",
      "",
      "",
    ]);
  });

  it("waits half an hour for a worker that holds a long job", async () => {
    const { server, look } = await redis();

    commands("RPUSH queues:mail a\nZADD queues:mail:reserved 99999999999 b")(server);
    await look();
    expect((await look({ minutes: 25 })).sightings).toEqual([]);
    expect((await look()).sightings).toHaveLength(1);
  });

  it("is not misled by other programs' keys", async () => {
    const { server, look } = await redis();
    const others = Array.from({ length: 300 }, (_, index) => `HSET user:u${index}:meta a 1`);

    commands(
      [...others, "SET queues:note a", "HSET bull:mail:meta a 1", "SET bull:mail:id 1"].join("\n"),
    )(server);

    expect(Object.keys((await look()).values)).toEqual([
      "queue:cache/2:bullmq:mail:waiting",
      "queue:cache/2:bullmq:mail:failed",
    ]);
  });

  it("covers a large database in bounded steps, over several looks", async () => {
    const { server, look } = await redis();
    const scans = () =>
      Number(/cmdstat_scan:calls=(\d+)/.exec(commands("INFO commandstats")(server))[1]);

    commands("DEBUG POPULATE 50000\nRPUSH queues:mail a")(server);
    await look();
    expect(scans()).toBe(12);

    await look();
    expect((await look()).values).toEqual({ "queue:cache/2:laravel:mail:waiting": 1 });
  });
});

async function followsTables(engine, database, run) {
  const look = watcher(queuesCheck, { engine, database });

  expect(await look()).toMatchObject({ samples: [], gaps: [] });

  await run(`
    CREATE TABLE jobs (id int, queue varchar(99), payload text, reserved_at int, available_at bigint);
    CREATE TABLE failed_jobs (id int, queue varchar(99), payload text, exception text, failed_at int);
    CREATE TABLE print_jobs (id int, queue varchar(99));
    INSERT INTO jobs VALUES (1, 'mail', '', NULL, 1), (2, 'later', '', NULL, 99999999999)`);
  await look();
  await run(twelve((id) => `INSERT INTO failed_jobs (id, queue) VALUES (${id}, 'reports');`));

  expect(Object.keys((await look()).found)).toEqual([
    "queue:backlog:shop:laravel:mail",
    "queue:failed:shop:laravel:failed_jobs",
  ]);
}

it("follows Laravel's tables in SQLite", async () => {
  const path = join(scratchDir({ "shop.db": "" }), "shop.db");
  const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";

  await followsTables("sqlite", path, (sql) => execFileSync("python3", ["-c", script, path, sql]));
});

for (const engine of ["postgres", "mysql"]) {
  describeWithServer(engine, `queues in ${engine}`, () => {
    it("follows Laravel's tables", async () => {
      const { url, query } = await scratchDatabase(engine);

      await followsTables(engine, url, query);
    });
  });
}
