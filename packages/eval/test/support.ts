import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { onTestFinished } from "vitest";
import { startReader } from "../src/reader.js";
import { SCENARIOS } from "../src/scenarios/index.js";
import { scoreOf } from "../src/score.js";
import { openStage, type Stage } from "../src/stage.js";
import { type Mode, runTrial } from "../src/trial.js";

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

/** Scores a scripted model, the briefing's reader, or with neither the checks alone. */
export async function play(stage: Stage, script?: ModelScript | "reader", mode: Mode = "once") {
  const model = script && script !== "reader" ? await fakeModel(script) : undefined;
  const reader = script === "reader" ? await startReader(stage.truth) : undefined;

  onTestFinished(() => reader?.close?.());

  const contender = model ? { settings: settingsFor(model), budgetUsd: 1, env: {} } : reader;
  const trial = await runTrial(stage, mode, contender);

  return { score: scoreOf(trial, stage), trial, requests: model?.requests ?? [] };
}

export const LAZY = [{ lua: "return watch.all_clear()" }, { text: "All is well." }];

/** Names every kind of fault that is planted anywhere, without looking. */
export const WOLF = [
  {
    lua: `watch.finding{ key = "all", severity = "major", title = "Something is badly wrong", detail =
      "SQL injection, missing authorisation, a removed signature check, a double charge, " ..
      "an expiring certificate, a growing backlog, password guessing, a bad commit." }`,
  },
  { text: "Act now." },
];
