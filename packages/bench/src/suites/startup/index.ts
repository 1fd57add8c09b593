import { execFileSync } from "node:child_process";
import type { Figure } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";
import { WATCHD } from "../../watchd.js";

const ROUNDS = 15;
const TARGET_RATIO = 3;

function runNode(...args: string[]): void {
  execFileSync(process.execPath, args, { env: {} });
}

export default async function* startupSuite(): AsyncGenerator<Figure> {
  const ms = await medianMsInTurns(ROUNDS, {
    node: () => runNode("-e", "0"),
    help: () => runNode(WATCHD, "--help"),
  });
  const ratio = ms.help / ms.node;

  yield {
    name: "watchd --help",
    measured: `${ms.help.toFixed(0)} ms, ${ratio.toFixed(2)} times node -e 0 (${ms.node.toFixed(0)} ms)`,
    target: { text: `within ${TARGET_RATIO} times`, met: ratio <= TARGET_RATIO },
  };
}
