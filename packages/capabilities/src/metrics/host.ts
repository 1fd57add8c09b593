import { availableParallelism, loadavg } from "node:os";
import type { Mask } from "../secrets/mask.js";
import { percent } from "./percent.js";

const HEAVIEST_COUNT = 5;

export function readCpu(): object {
  const [load1, load5, load15] = loadavg().map((load) => Math.round(load * 100) / 100);

  return { cores: availableParallelism(), load1, load5, load15 };
}

/** The file cache counts as available. */
export async function readMemory(): Promise<object> {
  const { mem } = await import("systeminformation");
  const { total, available, swaptotal, swapused } = await mem();

  return {
    total_bytes: total,
    available_bytes: available,
    used_percent: percent(total - available, total),
    swap_used_percent: percent(swapused, swaptotal),
  };
}

/** The heaviest by memory, then by CPU. Arguments are left out: they often hold secrets. */
export async function readProcesses(mask: Mask): Promise<object[]> {
  const { processes } = await import("systeminformation");
  const { list } = await processes();

  if (list.length === 0) {
    throw new Error("no process is visible");
  }

  const byMemory = list.toSorted((left, right) => right.memRss - left.memRss);
  const byCpu = list.toSorted((left, right) => right.cpu - left.cpu);
  const heaviest = new Set([
    ...byMemory.slice(0, HEAVIEST_COUNT),
    ...byCpu.slice(0, HEAVIEST_COUNT),
  ]);

  return [...heaviest].map(({ pid, name, cpu, memRss }) => ({
    pid,
    name: mask.apply(name),
    cpu_percent: percent(cpu, 100),
    memory_bytes: memRss * 1024,
  }));
}

/** Counters since boot, for the default interface. */
export async function readNetwork(): Promise<object[]> {
  const { networkStats } = await import("systeminformation");

  return (await networkStats()).map(({ iface, rx_bytes, tx_bytes, rx_errors, tx_errors }) => ({
    name: iface,
    received_bytes: rx_bytes,
    sent_bytes: tx_bytes,
    errors: rx_errors + tx_errors,
  }));
}
