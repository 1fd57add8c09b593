import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Figure } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";

const BIN = fileURLToPath(import.meta.resolve("@watch/cli/dist/bin.js"));
const ROUNDS = 15;
const TARGET_RATIO = 3;

export default async function* startupSuite(): AsyncGenerator<Figure> {
  const dir = mkdtempSync(join(tmpdir(), "watch-startup-"));
  const node = (...args: string[]) =>
    execFileSync(process.execPath, args, { cwd: dir, env: { HOME: dir } });

  const ms = await medianMsInTurns(ROUNDS, {
    node: () => node("-e", "0"),
    help: () => node(BIN, "--help"),
    status: () => node(BIN, "status"),
  }).finally(() => rmSync(dir, { recursive: true }));

  const besideNode = (ours: number): string =>
    `${ours.toFixed(0)} ms, ${(ours / ms.node).toFixed(2)} times node -e 0 (${ms.node.toFixed(0)} ms)`;

  yield {
    name: "watchd --help",
    measured: besideNode(ms.help),
    target: { text: `within ${TARGET_RATIO} times`, met: ms.help <= TARGET_RATIO * ms.node },
  };

  yield { name: "watchd status, in an empty project", measured: besideNode(ms.status) };
}
