// Reads one log in a fresh process and prints a `Measurement`. Arguments: contender, path, level.
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { basename, dirname } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createInterface } from "node:readline";

export interface Measurement {
  ms: number;
  peakRssMb: number;
  longestStallMs: number;
}

async function countLines(path: string): Promise<number> {
  let lines = 0;
  const reader = createInterface({ input: createReadStream(path) }).on("line", () => {
    lines += 1;
  });

  await once(reader, "close");

  return lines;
}

const [contender, path = "", level] = process.argv.slice(2);
const { callLogs } = await import("./call-logs.js");
const stalls = monitorEventLoopDelay({ resolution: 5 });
const startedAt = performance.now();

stalls.enable();
await (contender === "logs"
  ? callLogs(dirname(path), basename(path), { level })
  : countLines(path));

const measurement: Measurement = {
  ms: performance.now() - startedAt,
  peakRssMb: process.resourceUsage().maxRSS / 1024,
  longestStallMs: stalls.max / 1e6,
};

console.log(JSON.stringify(measurement));
