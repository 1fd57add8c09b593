import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Figure } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";
import { WATCHD } from "../../watchd.js";

const ROUNDS = 15;
const TARGET_RATIOS = { "--help": 3, status: 7 };

export default async function* startupSuite(): AsyncGenerator<Figure> {
  const dir = mkdtempSync(join(tmpdir(), "watch-startup-"));
  const runNode = (...args: string[]): Buffer =>
    execFileSync(process.execPath, args, { cwd: dir, env: { HOME: dir } });

  try {
    runNode(WATCHD, "init");

    const ms = await medianMsInTurns(ROUNDS, {
      node: () => runNode("-e", "0"),
      "--help": () => runNode(WATCHD, "--help"),
      status: () => runNode(WATCHD, "status"),
    });

    for (const command of ["--help", "status"] as const) {
      const ratio = ms[command] / ms.node;
      const target = TARGET_RATIOS[command];

      yield {
        name: `watchd ${command}`,
        measured: `${ms[command].toFixed(0)} ms, ${ratio.toFixed(2)} times node -e 0 (${ms.node.toFixed(0)} ms)`,
        target: { text: `within ${target} times`, met: ratio <= target },
      };
    }
  } finally {
    rmSync(dir, { recursive: true });
  }
}
