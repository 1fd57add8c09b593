import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Figure, SuiteOptions } from "../../suite.js";
import { WATCHD } from "../../watchd.js";
import type { Usage } from "./usage.js";

const AGENTS = 1000;
const WARM_UP_MS = 30_000;
const MEASURED_MS = 60_000;
const MAX_CPU_PERCENT = 1;
const MAX_RSS_MB = 150;

/** Each runs daily, at least two hours from now. */
function writeAgents(dir: string): void {
  mkdirSync(join(dir, "agents"));
  writeFileSync(join(dir, "watchd.yaml"), "daily_budget: 10\ntimezone: UTC\n");

  for (let index = 0; index < AGENTS; index += 1) {
    const hour = (new Date().getUTCHours() + 3 + (index % 17)) % 24;
    const settings = `schedule: "${index % 60} ${hour} * * *"\nbudget: 0.10`;

    writeFileSync(
      join(dir, "agents", `agent-${index}.md`),
      `---\n${settings}\n---\nCheck service ${index}.\n`,
    );
  }
}

async function usageOf(child: ChildProcess): Promise<Usage> {
  child.send("usage");

  return (await once(child, "message"))[0];
}

export default async function* scheduler({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const dir = scratchDir();

  writeAgents(dir);

  const child = fork(WATCHD, ["-C", dir, "up"], {
    execArgv: ["--import", new URL("usage.js", import.meta.url).href],
    env: { HOME: dir },
    stdio: "ignore",
  });

  try {
    await sleep(WARM_UP_MS);

    const before = await usageOf(child);

    await sleep(MEASURED_MS);

    const after = await usageOf(child);
    const cpuPercent = (100 * (after.cpuMs - before.cpuMs)) / (after.atMs - before.atMs);
    const rssMb = Math.max(before.rssBytes, after.rssBytes) / 2 ** 20;

    yield {
      name: `idle with ${AGENTS} agents, CPU`,
      measured: `${cpuPercent.toFixed(2)}% of one core`,
      target: { text: `under ${MAX_CPU_PERCENT}%`, met: cpuPercent < MAX_CPU_PERCENT },
    };

    yield {
      name: `idle with ${AGENTS} agents, memory`,
      measured: `${rssMb.toFixed(0)} MB RSS`,
      target: { text: `under ${MAX_RSS_MB} MB`, met: rssMb < MAX_RSS_MB },
    };
  } finally {
    child.kill("SIGKILL");
  }
}
