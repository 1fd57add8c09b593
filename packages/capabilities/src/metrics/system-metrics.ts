import { hostname, uptime } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { reasonOf } from "../file-errors.js";
import type { Surroundings } from "../options.js";
import { realLocation } from "../paths.js";
import { readContainerLimits } from "./container.js";
import { readDiskOf, readDisks } from "./disks.js";
import { readCpu, readMemory, readNetwork, readProcesses } from "./host.js";

/** A dead network mount answers never, and must not hold up the other figures. */
const SOURCE_TIMEOUT_MS = 15_000;

/** Without these, nobody can call the host healthy. */
const ESSENTIAL = ["disk", "memory"];

async function withDeadline<Result>(
  reading: Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  const settled = new AbortController();
  const overdue = delay(SOURCE_TIMEOUT_MS, undefined, {
    signal: AbortSignal.any([signal, settled.signal]),
  });

  try {
    return await Promise.race([
      reading,
      overdue.then(() => Promise.reject(new Error("no answer in time"))),
    ]);
  } finally {
    settled.abort();
  }
}

export function createSystemMetrics({ readRoot = "/", mask }: Surroundings): Capability {
  return defineCapability({
    name: "system_metrics",
    description:
      "Returns {disk={used_percent, inodes_used_percent}, disks, memory={used_percent}, cpu={cores, load5}, container, processes, network}.",
    effect: "read",
    args: z.object({}),

    async handler(_args, { signal, onLook }) {
      const unavailable: string[] = [];

      const readings = Object.entries<Promise<unknown>>({
        disk: readDiskOf(realLocation(readRoot)),
        disks: readDisks(),
        memory: readMemory(),
        container: readContainerLimits(),
        processes: readProcesses(mask),
        network: readNetwork(),
      });

      const sections = await Promise.all(
        readings.map(async ([name, reading]) => {
          try {
            return [name, await withDeadline(reading, signal)];
          } catch (error) {
            unavailable.push(`${name}: ${reasonOf(error)}`);

            return [name, undefined];
          }
        }),
      );

      signal.throwIfAborted();

      const failure = unavailable.find((note) =>
        ESSENTIAL.some((name) => note.startsWith(`${name}:`)),
      );
      onLook({ source: "host", ...(failure ? { failure } : {}) });

      return {
        hostname: hostname(),
        uptime_seconds: Math.round(uptime()),
        cpu: readCpu(),
        ...Object.fromEntries(sections.filter(([, value]) => value !== undefined)),
        unavailable,
      };
    },
  });
}
