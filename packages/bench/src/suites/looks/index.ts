import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Figure, SuiteOptions } from "../../suite.js";
import { median } from "../../timing.js";

const MAX_RATIO = 1.5;

const CONTENDER = fileURLToPath(new URL("contender.js", import.meta.url));
const THIS_CHECKOUT = fileURLToPath(new URL("../../../../..", import.meta.url));

async function measure(
  checkout: string,
  dir: string,
): Promise<{ firstMs: number; quietMs: number }> {
  const { stdout } = await promisify(execFile)(process.execPath, [CONTENDER, checkout, dir], {
    env: { PATH: process.env.PATH, HOME: dir },
  });
  const [firstMs = 0, ...quiet]: number[] = JSON.parse(stdout);

  return { firstMs, quietMs: median(quiet) };
}

export default async function* looks({
  earlierDir,
  scratchDir,
}: SuiteOptions): AsyncIterable<Figure> {
  const ours = await measure(THIS_CHECKOUT, scratchDir());
  const earlier = earlierDir ? await measure(resolve(earlierDir), scratchDir()) : undefined;
  const name = "CPU of a quiet look at a busy site";

  yield {
    name: "CPU of the first look, which learns from a week of logs",
    measured: `${(ours.firstMs / 1000).toFixed(1)} s`,
  };

  if (!earlier) {
    yield {
      name,
      measured: `${ours.quietMs.toFixed(0)} ms. To compare, pass --earlier DIR, a built checkout`,
    };

    return;
  }

  const ratio = ours.quietMs / earlier.quietMs;

  yield {
    name,
    measured: `${ours.quietMs.toFixed(0)} ms, against ${earlier.quietMs.toFixed(0)} ms: ${ratio.toFixed(2)} times`,
    target: { text: `at most ${MAX_RATIO} times`, met: ratio <= MAX_RATIO },
  };
}
