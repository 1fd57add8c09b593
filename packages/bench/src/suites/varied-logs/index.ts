import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Figure, SuiteOptions } from "../../suite.js";
import { callLogs } from "../logs/call-logs.js";
import { accessLines, allDistinct, laravel, READ_AT, writeLog } from "../logs/generate.js";
import { measure, memoryFigure, race } from "../logs/measure.js";

const MB = 1_000_000;
const FILE_COUNT = 4000;
const ENTRIES_PER_FILE = 20;
const WITH_ROUTES = JSON.stringify({ measure: true });

function againstReadline(path: string, options = "{}") {
  return race(
    () => measure("logs", path, options),
    async () => (await measure("readline", path)).ms,
  );
}

function goAccessFigure(path: string, ourMs: number): Figure {
  const name = "the same access log in GoAccess, which also makes its other reports";
  const script = `TIMEFORMAT=%U+%S; time goaccess "$0" --no-global-config --log-format='%h %^[%d:%t %^] "%r" %s %b "%R" "%u" %T' --date-format=%d/%b/%Y --time-format=%T --no-progress -o json >/dev/null`;
  const { status, stderr } = spawnSync("bash", ["-c", script, path], { encoding: "utf8" });
  const [, user, system] = /([\d.]+)\+([\d.]+)\s*$/.exec(stderr) ?? [];
  const ms = (Number(user) + Number(system)) * 1000;

  return {
    name,
    measured:
      status === 0
        ? `${ms.toFixed(0)} ms, ${(ms / ourMs).toFixed(1)} times ours`
        : "skipped: goaccess is not installed",
  };
}

async function unchangedFigure(readRoot: string, files: number): Promise<Figure> {
  let previous: string | undefined;

  function onAdvance(cursor: string): void {
    previous = cursor;
  }

  async function lookMs(): Promise<number> {
    const logCursor = { previous, onAdvance };
    const options = { readRoot, now: () => READ_AT, logCursor, limits: { globMatches: files } };
    const before = process.cpuUsage();

    await callLogs(options, "*.log", { since: "last_run" });

    const { user, system } = process.cpuUsage(before);

    return (user + system) / 1000;
  }

  for (let file = 0; file < files; file += 1) {
    const entries = Array.from({ length: ENTRIES_PER_FILE }, (_, at) => laravel(file + at));

    writeFileSync(join(readRoot, `site${file}.log`), entries.join(""));
  }

  await setTimeout(100);

  const firstMs = await lookMs();
  const share = (await lookMs()) / firstMs;

  return {
    name: `a look at ${files} unchanged files, against the first`,
    measured: `${(share * firstMs).toFixed(0)} ms against ${firstMs.toFixed(0)} ms, ${share.toFixed(2)} of it`,
    target: { text: "at most a fifth", met: share <= 0.2 },
  };
}

export default async function* variedLogsSuite({
  scratchDir,
}: SuiteOptions): AsyncIterable<Figure> {
  const path = join(scratchDir(), "app.log");

  await writeLog(path, accessLines, 50 * MB);

  const { ms, ratio, text } = await againstReadline(path, WITH_ROUTES);

  yield {
    name: "routes and latency of a 50 MB access log, against a bare readline pass",
    measured: text,
    target: { text: "at most 6 times", met: ratio <= 6 },
  };
  yield goAccessFigure(path, ms);
  yield memoryFigure("50 MB of access log", await measure("logs", path, WITH_ROUTES));

  await writeLog(path, accessLines, 500 * MB);
  yield memoryFigure("500 MB of access log", await measure("logs", path, WITH_ROUTES));

  await writeLog(path, allDistinct, 10 * MB);
  yield {
    name: "10 MB of messages that all differ, against a bare readline pass",
    measured: (await againstReadline(path)).text,
  };
  yield memoryFigure("10 MB of messages that all differ", await measure("logs", path));

  await writeLog(path, allDistinct, 100 * MB);
  yield memoryFigure("100 MB of messages that all differ", await measure("logs", path));

  yield await unchangedFigure(scratchDir(), FILE_COUNT);
}
