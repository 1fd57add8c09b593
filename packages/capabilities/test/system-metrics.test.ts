import { statfsSync } from "node:fs";
import { totalmem } from "node:os";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { readContainerLimits } from "../src/metrics/container.js";
import { createCaller } from "./support/caller.js";

it("measures this host", async () => {
  const readRoot = scratchDir();
  const { call, looks } = createCaller({ readRoot });
  const { blocks, bsize, files, ffree } = statfsSync(readRoot);
  const { disk, memory, cpu, processes = [], unavailable } = await call("system_metrics");

  expect(disk.total_bytes).toBe(blocks * bsize);
  expect(
    Math.abs(disk.inodes_used_percent - (files && (100 * (files - ffree)) / files)),
  ).toBeLessThan(2);
  expect(memory.total_bytes).toBe(totalmem());
  expect(memory.used_percent).toBeGreaterThan(0);
  expect(cpu.cores).toBeGreaterThanOrEqual(1);
  expect(processes.length > 0).toBe(!unavailable.some((note) => note.startsWith("processes")));
  expect(looks).toEqual([{ source: "host" }]);
});

it("reports a failed look when the application's disk cannot be measured", async () => {
  const { call, looks } = createCaller({ readRoot: `${scratchDir()}/gone` });

  expect(await call("system_metrics")).toHaveProperty("memory.used_percent");
  expect(looks).toEqual([{ source: "host", failure: "disk: no such file or directory" }]);
});

describe("container limits", () => {
  const limited = {
    memory_limit_bytes: 1000,
    memory_used_bytes: 700,
    memory_used_percent: 70,
    oom_kills: 2,
    cpu_limit_cores: 0.5,
  };

  it("come from the tightest cgroup v2 above the process", async () => {
    const root = scratchDir({
      "proc/self/cgroup": "0::/pod/app\n",
      "sys/fs/cgroup/pod/app/memory.max": "max\n",
      "sys/fs/cgroup/pod/app/cpu.max": "max 100000\n",
      "sys/fs/cgroup/pod/memory.max": "1000\n",
      "sys/fs/cgroup/pod/memory.current": "900\n",
      "sys/fs/cgroup/pod/memory.stat": "anon 1\ninactive_file 200\n",
      "sys/fs/cgroup/pod/memory.events": "oom 5\noom_kill 2\n",
      "sys/fs/cgroup/pod/cpu.max": "50000 100000\n",
    });

    expect(await readContainerLimits(root)).toEqual(limited);
  });

  it("come from cgroup v1, where Docker mounts the group at the top", async () => {
    const root = scratchDir({
      "proc/self/cgroup": "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/\n",
      "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
      "sys/fs/cgroup/memory/memory.usage_in_bytes": "900\n",
      "sys/fs/cgroup/memory/memory.stat": "inactive_file 1\ntotal_inactive_file 200\n",
      "sys/fs/cgroup/memory/memory.oom_control": "oom_kill_disable 0\noom_kill 2\n",
      "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
      "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    });

    expect(await readContainerLimits(root)).toEqual(limited);
  });

  it("are absent without a limit", async () => {
    expect(
      await readContainerLimits(scratchDir({ "sys/fs/cgroup/memory.max": "max\n" })),
    ).toBeUndefined();
  });
});
