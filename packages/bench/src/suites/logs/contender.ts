// Reads one log in a fresh process and prints a `Measurement`. Arguments: contender, path, and
// the options of `logs` as JSON.
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { basename, dirname } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { createInterface } from "node:readline";
import { READ_AT } from "./generate.js";

export interface Measurement {
  /** CPU time, which a busy machine changes less than it does the clock. */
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

const [contender, path = "", options = "{}"] = process.argv.slice(2);
const { callLogs } = await import("./call-logs.js");
const stalls = monitorEventLoopDelay({ resolution: 5 });
const before = process.cpuUsage();

stalls.enable();
await (contender === "logs"
  ? callLogs({ readRoot: dirname(path), now: () => READ_AT }, basename(path), JSON.parse(options))
  : countLines(path));

const { user, system } = process.cpuUsage(before);
const measurement: Measurement = {
  ms: (user + system) / 1000,
  peakRssMb: process.resourceUsage().maxRSS / 1024,
  longestStallMs: stalls.max / 1e6,
};

console.log(JSON.stringify(measurement));
