import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { openStore } from "@watch/store";
import { fillStore } from "../../fill-store.js";
import type { Figure, SuiteOptions } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";
import { WATCHD } from "../../watchd.js";

const AGENTS = ["health", "uptime", "errors", "security", "digest"];
const FEW_RUNS = 100;
const MANY_RUNS = 100_000;
const DAYS = 90;
const ROUNDS = 9;
const MAX_RATIO = 1.5;

async function writeProject(dir: string, runs: number): Promise<string> {
  mkdirSync(join(dir, "agents"));

  for (const name of AGENTS) {
    writeFileSync(join(dir, "agents", `${name}.md`), "---\nschedule: 5m\n---\nLook around.\n");
  }

  const store = await openStore(join(dir, ".watchd", "watchd.db"));

  await fillStore(store, { runs, agents: AGENTS, days: DAYS });
  await store.close();

  return dir;
}

function watchd(dir: string, command: string): Promise<unknown> {
  return promisify(execFile)(process.execPath, [WATCHD, command], { cwd: dir, env: { HOME: dir } });
}

export default async function* history({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const shortDir = await writeProject(scratchDir(), FEW_RUNS);
  const longDir = await writeProject(scratchDir(), MANY_RUNS);

  for (const command of ["status", "logs"]) {
    const { short, long } = await medianMsInTurns(ROUNDS, {
      short: () => watchd(shortDir, command),
      long: () => watchd(longDir, command),
    });

    const ratio = long / short;

    yield {
      name: `watchd ${command} with ${MANY_RUNS} runs`,
      measured: `${long.toFixed(0)} ms, against ${short.toFixed(0)} ms with ${FEW_RUNS}: ${ratio.toFixed(2)} times`,
      target: { text: `at most ${MAX_RATIO} times`, met: ratio <= MAX_RATIO },
    };
  }
}
