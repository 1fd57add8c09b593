import { basename, dirname, join } from "node:path";
import type { Figure, SuiteOptions } from "../../suite.js";
import { callLogs } from "./call-logs.js";
import { BURIED_ERROR, jsonLines, laravel, writeLog } from "./generate.js";
import { hasLuaSandbox, luaFilterMs } from "./luasandbox.js";
import { measure, memoryFigure, race } from "./measure.js";

const MB = 1_000_000;

async function againstReadline(format: string, path: string): Promise<Figure> {
  const { ratio, text } = await race(
    () => measure("logs", path),
    async () => (await measure("readline", path)).ms,
  );

  return {
    name: `group 100 MB of ${format}, against a bare readline pass`,
    measured: text,
    target: { text: "at most 4 times", met: ratio <= 4 },
  };
}

async function againstLuaSandbox(path: string): Promise<Figure> {
  const name = "the errors in 100 MB, against a Lua filter for that one format in php-luasandbox";

  if (!(await hasLuaSandbox())) {
    return { name, measured: "skipped: php-luasandbox is not installed" };
  }

  const { text } = await race(
    () => measure("logs", path, JSON.stringify({ level: "error" })),
    () => luaFilterMs(path),
  );

  return { name, measured: text };
}

/** A token is at least a byte, so the answer's bytes bound its tokens under any tokenizer. */
async function answerSize(path: string): Promise<Figure> {
  const answer = JSON.stringify(await callLogs(dirname(path), basename(path)));
  const bytes = Buffer.byteLength(answer);
  const isFound = answer.includes(BURIED_ERROR);

  return {
    name: "default answer on 50 MB with one buried deadlock",
    measured: `${bytes} bytes, deadlock ${isFound ? "shown" : "not shown"}`,
    target: { text: "shown, under 8,000 tokens", met: isFound && bytes < 8000 },
  };
}

export default async function* logsSuite({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const path = join(scratchDir(), "app.log");

  await writeLog(path, laravel, 50 * MB);
  yield await answerSize(path);

  await writeLog(path, jsonLines, 100 * MB);
  yield await againstReadline("JSON lines", path);

  await writeLog(path, laravel, 100 * MB);
  yield await againstReadline("Laravel text", path);
  yield await againstLuaSandbox(path);

  const at100Mb = await measure("logs", path);
  yield memoryFigure("100 MB", at100Mb);

  // The collector's timing moves the peak a little from run to run.
  await writeLog(path, laravel, 1000 * MB);
  yield memoryFigure("1 GB", await measure("logs", path), at100Mb.peakRssMb * 1.1);
}
