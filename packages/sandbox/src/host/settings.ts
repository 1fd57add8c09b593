import { availableParallelism } from "node:os";
import { inspect } from "node:util";
import type { SandboxOptions } from "../sandbox.js";

type Settings = Required<SandboxOptions>;

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const RANGES: Record<keyof Settings, [min: number, max: number]> = {
  memoryBytes: [64 * 1024, 1024 ** 3],
  cpuMs: [1, LONGEST_TIMER_MS],
  wallMs: [1, LONGEST_TIMER_MS],
  maxHostCalls: [0, Number.MAX_SAFE_INTEGER],
  maxWorkers: [1, 1024],
};

export function resolveSettings({
  memoryBytes = 32 * 1024 * 1024,
  cpuMs = 10_000,
  wallMs = Math.max(15 * 60_000, cpuMs),
  maxHostCalls = 100_000,
  // Scripts mostly wait for the host, so even one core has use for several.
  maxWorkers = Math.min(Math.max(availableParallelism(), 4), 16),
}: SandboxOptions): Settings {
  const settings = { memoryBytes, cpuMs, wallMs, maxHostCalls, maxWorkers };

  for (const [name, value] of Object.entries(settings)) {
    const [min, max] = RANGES[name as keyof Settings];

    if (typeof value !== "number" || !(value >= min && value <= max)) {
      throw new RangeError(
        `${name} must be a number from ${min} to ${max}, not ${inspect(value)}.`,
      );
    }
  }

  return settings;
}
