import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { onTestFinished } from "vitest";
import { SCENARIOS } from "../src/scenarios/index.js";
import { scoreOf } from "../src/score.js";
import { openStage, type Stage } from "../src/stage.js";
import { runTrial } from "../src/trial.js";

export async function stageOf(name: string, seed = "test") {
  const [scenario] = SCENARIOS.filter((one) => one.name === name);
  const stage = await openStage(scenario, seed);

  onTestFinished(stage.close);

  return stage;
}

export async function fakeModel(script: ModelScript) {
  const model = await startFakeModel(script);

  onTestFinished(model.close);

  return model;
}

export function settingsFor({ url }: { url: string }) {
  return {
    provider: "openai-compatible",
    model: "scripted",
    base_url: url,
    prices: { scripted: { input: 1, output: 1 } },
  };
}

/** Scores a scripted model, or with no script the probe alone. */
export async function play(stage: Stage, script?: ModelScript) {
  const model = script && (await fakeModel(script));
  const trial = await runTrial(
    stage,
    model && { settings: settingsFor(model), budgetUsd: 1, env: {} },
  );

  return { score: scoreOf(trial, stage), trial, requests: model?.requests ?? [] };
}

/** Of the request's JSON, whose quotes and escapes stand in for a provider's own framing. */
export function tokensOf(messages: unknown, tools: unknown) {
  return countTokens(JSON.stringify({ messages, tools }));
}
