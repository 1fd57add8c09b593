import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "./options.js";
import { startReader } from "./reader.js";
import type { Scenario } from "./scenarios/scenario.js";
import { type Score, scoreOf } from "./score.js";
import { openStage } from "./stage.js";
import { transcriptOf } from "./transcript.js";
import { runTrial, type Trial } from "./trial.js";

export interface Result {
  scenario: string;
  by: "checks" | "model";
  score: Score;
}

/** A wrong key or address says nothing about the model, and must not pass for its score. */
function assertAnswered({ runs }: Trial): void {
  const asked = runs.filter(({ allocation, error }) => allocation || error);
  const [first] = asked;

  if (first && asked.every(({ turns }) => turns === 0)) {
    throw new Error(
      `The model never answered (${first.status}). ${first.error}\n` +
        "Here, settings are flags: see --help.",
    );
  }
}

async function attempt(
  scenario: Scenario,
  by: Result["by"],
  { contender, mode, seed, outDir }: Options,
  signal: AbortSignal,
): Promise<Result> {
  const stage = await openStage(scenario, seed);
  const named = by === "model" ? contender : undefined;
  const model = named === "scripted" ? await startReader(stage.truth) : named;

  try {
    const trial = await runTrial(stage, mode, model, signal);

    writeFileSync(join(outDir, `${scenario.name}.${by}.txt`), transcriptOf(trial, stage.truth));
    signal.throwIfAborted();

    if (model) {
      assertAnswered(trial);
    }

    return { scenario: scenario.name, by, score: scoreOf(trial, stage) };
  } finally {
    await Promise.all([stage.close(), model?.close?.()]);
  }
}

/** Gives each result as it comes. `scores.json` is kept up to date, so a stop loses nothing. */
export async function* evaluate(options: Options, signal: AbortSignal): AsyncGenerator<Result> {
  const { scenarios, contender, mode, seed, outDir } = options;
  const results: Result[] = [];
  const model = contender === "scripted" ? contender : contender?.settings.model;
  const record = { seed, mode, model: model ?? null, results };

  mkdirSync(outDir, { recursive: true });

  for (const scenario of scenarios) {
    for (const by of contender ? (["checks", "model"] as const) : (["checks"] as const)) {
      const result = await attempt(scenario, by, options, signal);

      results.push(result);
      writeFileSync(join(outDir, "scores.json"), `${JSON.stringify(record, null, 2)}\n`);

      yield result;
    }
  }
}
