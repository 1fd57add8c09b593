import { readFile } from "node:fs/promises";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import { percent } from "./percent.js";

export interface ContainerLimits {
  memory_limit_bytes?: number;
  /** Without the file cache that the kernel can drop, as `docker stats` counts it. */
  memory_used_bytes?: number;
  memory_used_percent?: number;
  oom_kills?: number;
  cpu_limit_cores?: number;
}

/** The names under cgroup v2 and v1. */
const MEMORY_FILES = [
  { limit: "memory.max", used: "memory.current", cache: "inactive_file", events: "memory.events" },
  {
    limit: "memory.limit_in_bytes",
    used: "memory.usage_in_bytes",
    cache: "total_inactive_file",
    events: "memory.oom_control",
  },
];

function readText(dir: string, name: string): Promise<string> {
  return readFile(join(dir, name), "utf8").catch(() => "");
}

/** NaN for a missing file and for `max`. */
async function readNumber(dir: string, name: string): Promise<number> {
  return Number.parseInt(await readText(dir, name), 10);
}

async function readCounter(dir: string, name: string, key: string): Promise<number> {
  return Number(new RegExp(`^${key} (\\d+)`, "m").exec(await readText(dir, name))?.[1] ?? 0);
}

/** This process's group and all above it, since a limit on any of them applies. */
async function groupsOf(controller: string, systemRoot: string): Promise<string[]> {
  const memberships = await readText(systemRoot, "proc/self/cgroup");
  const version1 = new RegExp(`^\\d+:(?:[^:]*,)?${controller}(?:,[^:]*)?:(/.*)`, "m").exec(
    memberships,
  );
  const mount = join(systemRoot, "sys/fs/cgroup", version1 ? controller : "");
  const groups = [mount];

  for (
    let path = (version1 ?? /^0::(\/.*)/m.exec(memberships))?.[1] ?? "/";
    path !== "/";
    path = dirname(path)
  ) {
    groups.push(join(mount, path));
  }

  return groups;
}

async function readMemoryLimit(systemRoot: string): Promise<ContainerLimits> {
  let tightest: ContainerLimits = {};

  for (const dir of await groupsOf("memory", systemRoot)) {
    for (const files of MEMORY_FILES) {
      const limit = await readNumber(dir, files.limit);

      if (limit < (tightest.memory_limit_bytes ?? totalmem())) {
        const used =
          (await readNumber(dir, files.used)) -
          (await readCounter(dir, "memory.stat", files.cache));

        tightest = {
          memory_limit_bytes: limit,
          memory_used_bytes: used,
          memory_used_percent: percent(used, limit),
          oom_kills: await readCounter(dir, files.events, "oom_kill"),
        };
      }
    }
  }

  return tightest;
}

async function readCores(dir: string): Promise<number> {
  const [quota, period] = (await readText(dir, "cpu.max")).split(" ");

  return quota
    ? Number(quota) / Number(period)
    : (await readNumber(dir, "cpu.cfs_quota_us")) / (await readNumber(dir, "cpu.cfs_period_us"));
}

/** The cgroup limits on this process. Undefined if there are none. */
export async function readContainerLimits(systemRoot = "/"): Promise<ContainerLimits | undefined> {
  const quotas = await Promise.all((await groupsOf("cpu", systemRoot)).map(readCores));
  const cores = Math.min(...quotas.filter((quota) => quota > 0));

  const limits = {
    ...(await readMemoryLimit(systemRoot)),
    ...(Number.isFinite(cores) ? { cpu_limit_cores: cores } : {}),
  };

  return Object.keys(limits).length > 0 ? limits : undefined;
}
