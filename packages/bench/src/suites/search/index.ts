import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { rgPath } from "@vscode/ripgrep";
import { createCapabilities, createMask, parseArguments } from "@watch/capabilities";
import type { Figure } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";
import { writeTree } from "./tree.js";

const FILE_COUNT = 20_000;
const ROUNDS = 7;
const MAX_RATIO = 2;

const PATTERNS = {
  "a word": "RefundError",
  "a regex": String.raw`new \w+Error\(.*\d+`,
  "a regex with no fixed word": String.raw`"\w+\s\d+"`,
  "a wildcard regex with no fixed word": String.raw`".*\s\d+"`,
};

async function countWithRipgrep(dir: string, pattern: string): Promise<number> {
  const args = ["--no-config", "--line-number", pattern, "."];
  const { stdout } = await promisify(execFile)(rgPath, args, { cwd: dir });

  return stdout.trimEnd().split("\n").length;
}

async function countWithSearch(dir: string, pattern: string): Promise<number> {
  const mask = createMask({ secrets: ["walnut-heron-9313", "q8Zr2LmX0vTn5KpW7yHd"] });
  const search = createCapabilities({ readRoot: dir, mask }).find(
    ({ name }) => name === "search_content",
  );

  if (!search) {
    throw new Error("search_content is missing.");
  }

  const context = { signal: new AbortController().signal, onLook() {} };
  const result = await search.handler(parseArguments(search, [pattern]), context);

  return (result as { total: number }).total;
}

async function compare(dir: string, label: string, pattern: string): Promise<Figure> {
  const contenders = {
    ours: () => countWithSearch(dir, pattern),
    bare: () => countWithRipgrep(dir, pattern),
  };

  if ((await contenders.ours()) !== (await contenders.bare())) {
    throw new Error(`search_content and ripgrep disagree on ${pattern}.`);
  }

  const { ours, bare } = await medianMsInTurns(ROUNDS, contenders);
  const ratio = ours / bare;

  return {
    name: `search_content for ${label} in ${FILE_COUNT} files`,
    measured: `${ours.toFixed(0)} ms, ${ratio.toFixed(2)} times bare ripgrep (${bare.toFixed(0)} ms)`,
    target: { text: `at most ${MAX_RATIO} times`, met: ratio <= MAX_RATIO },
  };
}

export default async function* search(): AsyncIterable<Figure> {
  const dir = mkdtempSync(join(tmpdir(), "watch-bench-"));

  try {
    writeTree(dir, FILE_COUNT);

    for (const [label, pattern] of Object.entries(PATTERNS)) {
      yield await compare(dir, label, pattern);
    }
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
