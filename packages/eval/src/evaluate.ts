import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "./options.js";
import type { Scenario } from "./scenarios/scenario.js";
import { type Score, scoreOf } from "./score.js";
import { openStage } from "./stage.js";
import { transcriptOf } from "./transcript.js";
import { type Contender, runTrial } from "./trial.js";

export interface Result {
  scenario: string;
  mode: "probe" | "model";
  score: Score;
}

async function* evaluateOne(
  scenario: Scenario,
  { contender, seed, outDir }: Options,
  signal: AbortSignal,
): AsyncGenerator<Result> {
  const stage = await openStage(scenario, seed);

  async function attempt(mode: Result["mode"], withModel?: Contender): Promise<Result> {
    const trial = await runTrial(stage, withModel, signal);
    const { status, turns, error, duration_ms } = trial.run;

    writeFileSync(join(outDir, `${scenario.name}.${mode}.txt`), transcriptOf(trial, stage.truth));
    signal.throwIfAborted();

    // A wrong key or address says nothing about the model, and must not pass for its score.
    if (withModel && turns === 0) {
      throw new Error(
        `The model never answered (${status} after ${duration_ms} ms). ${error}\n` +
          "Here, settings are flags: see --help.",
      );
    }

    return { scenario: scenario.name, mode, score: scoreOf(trial, stage) };
  }

  try {
    yield await attempt("probe");

    if (contender) {
      yield await attempt("model", contender);
    }
  } finally {
    await stage.close();
  }
}

/** Gives each result as it comes. `scores.json` is kept up to date, so a stop loses nothing. */
export async function* evaluate(options: Options, signal: AbortSignal): AsyncGenerator<Result> {
  const { scenarios, contender, seed, outDir } = options;
  const results: Result[] = [];
  const record = { seed, model: contender?.settings.model ?? null, results };

  mkdirSync(outDir, { recursive: true });

  for (const scenario of scenarios) {
    for await (const result of evaluateOne(scenario, options, signal)) {
      results.push(result);
      writeFileSync(join(outDir, "scores.json"), `${JSON.stringify(record, null, 2)}\n`);

      yield result;
    }
  }
}
