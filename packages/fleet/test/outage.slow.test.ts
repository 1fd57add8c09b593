import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { expect, test } from "vitest";
import { agent, createFleet, HIDE_RUNNING_PROCESSES, probeAgent, SLOW, until } from "./fleet.js";
import { postgresBin, startOwnPostgres } from "./own-postgres.js";

const WORKERS = ["web-1", "web-2", "web-3"];
const LONGER_THAN_A_LEASE_MS = 42_000;

if (!postgresBin) {
  process.stderr.write('Skipped "losing Postgres": set WATCH_TEST_POSTGRES_BIN.\n');
}

test.skipIf(!postgresBin)(
  "losing Postgres mid-run pauses work and loses nothing",
  SLOW,
  async () => {
    const postgres = await startOwnPostgres();
    let letModelAnswer = () => {};

    const mayAnswer = new Promise<void>((resolve) => {
      letModelAnswer = resolve;
    });

    const fleet = await createFleet({
      url: postgres.url,
      files: Object.assign(
        probeAgent("pulse", "schedule: 1s\nhost: all"),
        ...WORKERS.map((host) => agent(host, `schedule: 1h\nhost: ${host}`)),
      ),
      async model({ messages }) {
        await mayAnswer;

        return messages.at(-1)?.role === "tool"
          ? { text: "Found one." }
          : { lua: "watch.finding{ key = 'disk', title = 'Disk is full', severity = 'major' }" };
      },
    });

    const told = (words: string) => fleet.messages().filter((text) => text.includes(words));

    const processes = await Promise.all([
      fleet.start("up", "hub"),
      ...WORKERS.map((host) => fleet.start("worker", host)),
    ]);

    await until(() => expect(fleet.model.requests).toHaveLength(3));

    const admin = new pg.Client(postgres.url);

    await admin.connect();
    expect((await admin.query(HIDE_RUNNING_PROCESSES)).rows).toHaveLength(3);
    await admin.end();

    await postgres.crash();
    letModelAnswer();
    await sleep(LONGER_THAN_A_LEASE_MS);
    await until(() => expect(told("The store cannot be used")).toHaveLength(4));

    const backAt = new Date().toISOString();

    await postgres.start();
    await until(() => expect(told("work has resumed")).toHaveLength(4));

    await until(async () => {
      const incidents = await fleet.owner.incidents();

      expect(incidents.map(({ findings }) => findings.length)).toEqual([WORKERS.length]);
      expect(told("Opened: Disk is full")).toHaveLength(1);
    });

    await until(async () => {
      const since = (await fleet.runsOf("pulse")).filter((run) => run.started_at > backAt);

      expect(new Set(since.map(({ host }) => host))).toEqual(new Set(["hub", ...WORKERS]));
    });

    for (const host of WORKERS) {
      expect(await fleet.runsOf(host)).toMatchObject([{ host, status: "success" }]);
    }

    expect(fleet.model.requests).toHaveLength(6);

    // They also stop cleanly while it is away.
    await postgres.crash();
    expect(await Promise.all(processes.map(({ stop }) => stop()))).toEqual([0, 0, 0, 0]);
  },
);
