import { strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createSandbox } from "@watch/sandbox";
import type { Figure } from "../../suite.js";
import { median, medianMsInTurns } from "../../timing.js";
import { hasLuasandbox, quickJs, type Runner, stockWasmoon, timeLuasandbox } from "./peers.js";
import { type Workload, workloads } from "./workloads.js";

const ROUNDS = 7;
const DEADLINE_MS = 200;
const SCRIPTS = 10_000;

const RUNAWAYS = [
  "while true do end",
  "while true do pcall(function() while true do end end) end",
  "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
  "local x <close> = setmetatable({}, {__close = function() while true do end end})",
  "return ('a'):rep(5000):find('.-.-.-.-.-b')",
  "table.move({}, 1, 1e15, 2)",
  "while true do print('again') end",
];

function formatMs(ms: number): string {
  return `${ms.toFixed(ms < 10 ? 2 : 0)} ms`;
}

function checked(run: Runner, workload: Workload): () => Promise<void> {
  return async () => strictEqual(await run(workload), workload.expected);
}

async function* speed(): AsyncIterable<Figure> {
  const sandbox = createSandbox();
  const wasmoon = stockWasmoon();
  const quickjs = await quickJs();

  const ours: Runner = async ({ input, lua }) => {
    const globals = { input, echo: async (value: unknown) => value };
    const result = await sandbox.run(lua, { globals });

    return result.ok ? result.value : result.error;
  };

  for (const workload of workloads()) {
    const { name, targetSpeedup } = workload;
    const ms = await medianMsInTurns(ROUNDS, {
      ours: checked(ours, workload),
      wasmoon: checked(wasmoon, workload),
      quickjs: checked(quickjs, workload),
    });

    const speedup = ms.wasmoon / ms.ours;
    const parts = [
      formatMs(ms.ours),
      `stock wasmoon ${formatMs(ms.wasmoon)} (${speedup.toFixed(2)} times ours)`,
      `quickjs-emscripten ${formatMs(ms.quickjs)}`,
      `php-luasandbox ${luasandboxTime(workload)}`,
    ];

    const target = targetSpeedup
      ? { text: `${targetSpeedup} times faster than stock wasmoon`, met: speedup >= targetSpeedup }
      : undefined;

    yield { name, measured: parts.join(", "), target };
  }

  await sandbox.close();
}

function luasandboxTime(workload: Workload): string {
  if (!hasLuasandbox()) {
    return "not installed";
  }

  const { value, ms } = timeLuasandbox(workload, ROUNDS);

  strictEqual(value, workload.expected);

  return formatMs(ms);
}

async function runaways(): Promise<Figure> {
  const sandbox = createSandbox({ cpuMs: DEADLINE_MS });
  const lateMs: number[] = [];

  for (const code of RUNAWAYS) {
    // The deadline counts from the script's start, so a worker must be ready.
    await sandbox.run("");

    const startedAt = performance.now();
    const result = await sandbox.run(code);

    lateMs.push(performance.now() - startedAt - DEADLINE_MS);
    strictEqual(result.ok || result.error.code, "timeout");
  }

  await sandbox.close();

  const worstMs = Math.max(...lateMs);

  return {
    name: `${RUNAWAYS.length} kinds of runaway, stopped after the deadline by`,
    measured: `median ${formatMs(median(lateMs))}, worst ${formatMs(worstMs)}`,
    target: { text: "within 50 ms", met: worstMs <= 50 },
  };
}

function memory(): Figure {
  const script = fileURLToPath(new URL("many-scripts.js", import.meta.url));

  // V8's young generation starts at its full size, so that its slow growth does not pass for a leak.
  const args = ["--min-semi-space-size=16", script, String(SCRIPTS)];
  const printed = execFileSync(process.execPath, args, { encoding: "utf8" });
  const samplesMb: number[] = JSON.parse(printed);

  const earlyMb = median(samplesMb.slice(2000, 3000));
  const lateMb = median(samplesMb.slice(-1000));
  const peakMb = Math.max(...samplesMb);

  return {
    name: "RSS over 10,000 scripts",
    measured: `third thousand ${earlyMb} MB, last thousand ${lateMb} MB, peak ${peakMb} MB`,
    target: { text: "flat within 10%, under 150 MB", met: peakMb < 150 && lateMb <= earlyMb * 1.1 },
  };
}

export default async function* sandboxSuite(): AsyncIterable<Figure> {
  yield* speed();
  yield await runaways();
  yield memory();
}
