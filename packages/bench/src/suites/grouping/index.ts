import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Figure, SuiteOptions } from "../../suite.js";
import { callLogs } from "../logs/call-logs.js";

const LABELS_SUFFIX = "_structured.csv";

/** Loghub's last two columns are the event's id and its template. */
const LABEL = /^(\d+),.*,(E\d+),/gm;

function signatureOf(count: number, firstLine?: number, lastLine?: number): string {
  return `${count} from ${firstLine} to ${lastLine}`;
}

/** The line numbers of each true group. */
async function readTrueGroups(path: string): Promise<number[][]> {
  const linesByEvent = new Map<string, number[]>();

  for (const [, line, event = ""] of (await readFile(path, "utf8")).matchAll(LABEL)) {
    linesByEvent.set(event, [...(linesByEvent.get(event) ?? []), Number(line)]);
  }

  return [...linesByEvent.values()];
}

/**
 * The share of lines whose group is the true one. `logs` lists no members, so a group counts as
 * true when its size, first line and last line all agree.
 */
async function accuracyOf(dir: string, log: string): Promise<number> {
  const truth = await readTrueGroups(join(dir, log + LABELS_SUFFIX));
  const { groups } = await callLogs(dir, log, { per_page: 5000 });
  const found = new Set(
    groups.map((group) => signatureOf(group.count, group.first_line, group.last_line)),
  );
  const right = truth.filter((lines) =>
    found.has(signatureOf(lines.length, lines[0], lines.at(-1))),
  );

  return right.flat().length / truth.flat().length;
}

export default async function* groupingSuite({ loghubDir }: SuiteOptions): AsyncIterable<Figure> {
  const names = loghubDir ? await readdir(loghubDir, { recursive: true }) : [];
  const logs = names.filter((name) => names.includes(name + LABELS_SUFFIX)).sort();

  if (!loghubDir || logs.length === 0) {
    yield {
      name: "grouping accuracy",
      measured: `skipped: pass --loghub DIR, a folder with Loghub's *.log and *.log${LABELS_SUFFIX}`,
    };

    return;
  }

  let sum = 0;

  for (const log of logs) {
    const accuracy = await accuracyOf(resolve(loghubDir), log);

    sum += accuracy;
    yield { name: log, measured: accuracy.toFixed(3) };
  }

  const mean = sum / logs.length;
  const floor = logs.length > 4 ? 0.8 : 0.85;

  yield {
    name: `mean grouping accuracy on ${logs.length} systems`,
    measured: mean.toFixed(3),
    target: { text: `at least ${floor}`, met: mean >= floor },
  };
}
