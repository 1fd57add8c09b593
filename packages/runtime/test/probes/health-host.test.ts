import { scratchDir } from "@watch/testing/scratch";
import { expect, it, onTestFinished } from "vitest";
import { createWatch, initProject } from "../../src/index.js";
import { CALM_HOST, watchHealth } from "./support.js";

const disk = (changes) => ({ ...CALM_HOST.disk, ...changes });

it.each([
  [{ disk: disk({ used_percent: 89 }), cpu: { cores: 2, load5: 9, load15: 1 } }, {}],
  [
    { disk: disk({ used_percent: 91 }), disks: [disk({ used_percent: 91, mount: "/etc/hosts" })] },
    { "disk:/": "minor" },
  ],
  [
    { disks: [disk({ mount: "/data", total_bytes: 5e11, used_percent: 97 })] },
    { "disk:/data": "major" },
  ],
  [{ disk: disk({ inodes_used_percent: 99 }) }, { "inodes:/": "major" }],
  [{ disks: [disk({ mount: "/data", inodes_used_percent: 100 })] }, { "inodes:/data": "major" }],
  [{ memory: { used_percent: 93 } }, { memory: "minor" }],
  [{ container: { memory_used_percent: 99, oom_kills: 4 } }, { "memory:container": "major" }],
  [{ cpu: { cores: 2, load5: 7, load15: 6.5 } }, { load: "minor" }],
])("judges host %#", async (host, open) => {
  const run = await (await watchHealth({}, { readHost: () => host })).look();

  expect(run.error).toBeNull();
  expect(run.open).toEqual(open);
});

it("notices a process killed for memory since its last look", async () => {
  let kills = 0;

  const { look } = await watchHealth(
    {},
    { readHost: () => ({ container: { oom_kills: ++kills } }) },
  );

  expect((await look()).open).toEqual({});
  expect((await look()).open).toEqual({ "memory:killed": "major" });
});

it("names what is switched off", async () => {
  const tools = { logs: false, git_changes: false, introspect: false };
  const run = await (await watchHealth({}, { settings: { tools } })).look();

  expect(run.status).toBe("success");
  expect(run.result).toMatch(/logs is switched off.*git_changes is switched off/s);
});

it("runs the starter agents on this machine, with no model", async () => {
  const dir = scratchDir({ "big.csv": "x".repeat(5000) });
  const env = { PATH: process.env.PATH, HOME: dir };

  initProject({ dir, env });

  const watch = await createWatch({ dir, env, settings: { tools: { introspect: false } } });

  onTestFinished(() => watch.close());

  expect(await watch.run("example")).toMatchObject({
    status: "success",
    result: expect.stringContaining("`big.csv`: 5000 bytes"),
  });
  expect(await watch.run("health")).toMatchObject({
    status: "success",
    result: expect.stringMatching(/Disk: .*Memory: .*Load: /s),
  });
});
