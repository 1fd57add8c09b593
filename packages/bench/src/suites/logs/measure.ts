import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Figure } from "../../suite.js";
import { median } from "../../timing.js";
import type { Measurement } from "./contender.js";

const ROUNDS = 3;
const MAX_RSS_MB = 200;

/** Found from `main.js`, since the bundler moves a module that two suites share. */
const CONTENDER = join(dirname(process.argv[1] ?? ""), "suites/logs/contender.js");

export async function measure(
  contender: "logs" | "readline",
  ...args: string[]
): Promise<Measurement> {
  const { stdout } = await promisify(execFile)(process.execPath, [CONTENDER, contender, ...args]);

  return JSON.parse(stdout);
}

/** Takes turns, so that a busy machine slows both alike. */
export async function race(ours: () => Promise<Measurement>, peerMs: () => Promise<number>) {
  const rounds: { ms: number; peerMs: number }[] = [];

  for (let round = 0; round < ROUNDS; round += 1) {
    rounds.push({ ms: (await ours()).ms, peerMs: await peerMs() });
  }

  const ms = median(rounds.map((round) => round.ms));
  const theirs = median(rounds.map((round) => round.peerMs));
  const ratio = ms / theirs;

  return {
    ms,
    ratio,
    text: `${ms.toFixed(0)} ms against ${theirs.toFixed(0)} ms, ${ratio.toFixed(1)} times`,
  };
}

export function memoryFigure(
  input: string,
  measurement: Measurement,
  limitMb = MAX_RSS_MB,
): Figure {
  const { ms, peakRssMb, longestStallMs } = measurement;

  return {
    name: `peak RSS on ${input}`,
    measured: `${peakRssMb.toFixed(0)} MB, in ${ms.toFixed(0)} ms; longest event-loop stall ${longestStallMs.toFixed(0)} ms`,
    target: { text: `under ${limitMb.toFixed(0)} MB`, met: peakRssMb < limitMb },
  };
}
