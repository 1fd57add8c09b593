import { createWatch } from "@watch/runtime";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { expect, onTestFinished, test } from "vitest";
import { probeAgent, SLOW, watchd } from "./fleet.js";

const DISK_PROBE = "watch.finding{ key = 'disk', title = 'Disk is full', severity = 'major' }";

async function open(dir: string, settings = {}) {
  const watch = await createWatch({ dir, env: {}, settings });

  onTestFinished(() => watch.close({ graceMs: 0 }));

  return watch;
}

test("a worker and a copy both say that they need Postgres", async () => {
  const dir = scratchDir();

  for (const command of [["worker"], ["store", "copy"]]) {
    expect(await watchd(dir, ...command)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("`store: postgres://…`"),
    });
  }
});

describeWithServer("postgres", "watchd store copy", () => {
  test("moves the history to this host, once no scheduler runs", SLOW, async () => {
    const { url } = await scratchDatabase("postgres");
    const dir = scratchDir(probeAgent("disk", "schedule: 1h", DISK_PROBE));
    const before = await open(dir);
    const [run] = await before.runDue();

    await before.start();

    expect(await watchd(dir, "store", "copy", url)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("A scheduler"),
    });

    await before.close();
    writeFiles(dir, { "watchd.yaml": `store: ${url}\nhost: web-1\n` });

    const { stdout } = await watchd(dir, "store", "copy", "--json");

    expect(JSON.parse(stdout)).toMatchObject({ host: "web-1", rows: { runs: 1, findings: 1 } });

    const after = await open(dir);

    expect(await after.runs()).toMatchObject([{ id: run?.id, host: "web-1" }]);
    expect(await after.findings()).toMatchObject([{ key: "disk", host: "web-1" }]);
    expect(await after.runDue()).toEqual([]);

    expect(await watchd(dir, "store", "copy")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already holds history"),
    });
  });
});
