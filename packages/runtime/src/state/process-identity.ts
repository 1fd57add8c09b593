import { spawnSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { z } from "zod";

/** Names one process for good: a pid alone is reused. */
export const processIdentitySchema = z.object({
  /** Equal for processes that see the same pids. */
  pidSpace: z.string(),
  pid: z.number(),
  startedAt: z.string().optional(),
});

export type ProcessIdentity = z.infer<typeof processIdentitySchema>;

const IS_LINUX = process.platform === "linux";

/** Positions in `/proc/PID/stat`, counted from after the command's name. */
const STAT_FIELD = { state: 0, startTime: 19 };

function linuxStartTime(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");

    return fields[STAT_FIELD.state] === "Z" ? undefined : fields[STAT_FIELD.startTime];
  } catch {
    return undefined;
  }
}

function startTimeOf(pid: number): string | undefined {
  if (IS_LINUX) {
    return linuxStartTime(pid);
  }

  const { stdout } = spawnSync("/bin/ps", ["-o", "lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { TZ: "UTC" },
  });

  return stdout?.trim() || undefined;
}

function pidSpace(): string {
  if (!IS_LINUX) {
    return hostname();
  }

  const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();

  return `${bootId} ${readlinkSync("/proc/self/ns/pid")}`;
}

let self: ProcessIdentity | undefined;

export function thisProcess(): ProcessIdentity {
  self ??= { pidSpace: pidSpace(), pid: process.pid, startedAt: startTimeOf(process.pid) };

  return self;
}

/** `unknown` for a process on another machine, or in another container. */
export function lookUpProcess(other: ProcessIdentity): "self" | "alive" | "gone" | "unknown" {
  const { pid, pidSpace } = thisProcess();

  if (other.pidSpace !== pidSpace || other.startedAt === undefined) {
    return "unknown";
  }

  if (startTimeOf(other.pid) !== other.startedAt) {
    return "gone";
  }

  return other.pid === pid ? "self" : "alive";
}
