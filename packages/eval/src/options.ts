import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { SCENARIOS } from "./scenarios/index.js";
import type { Scenario } from "./scenarios/scenario.js";
import type { Contender, Mode } from "./trial.js";

export const USAGE = `Usage: npm run eval -- [options] [scenario…]

With no model, only the checks run. A scenario is named by any part of its name.

  --mode MODE        scheduled (the default): a look every 5 minutes, through the fault
                     once: one run by hand, afterwards, which always asks the model
  --scripted         In place of a model, a script that reads only the briefing
  --provider NAME    As in watchd.yaml. Its key comes from the environment
  --model NAME
  --base-url URL
  --price IN,OUT     USD per million tokens, if Watch does not know it: 0,0 for a local model
  --budget USD       For each run (default 0.25)
  --max-turns N      For each run (default 12)
  --timeout TIME     For each run (default 10m)
  --seed TEXT        Varies names and places in the applications (default 1)
  --out DIR          For transcripts and scores (default .eval/<time>)

Scenarios: ${SCENARIOS.map(({ name }) => name).join(", ")}`;

const FLAGS = {
  mode: { type: "string", default: "scheduled" },
  scripted: { type: "boolean", default: false },
  provider: { type: "string" },
  model: { type: "string" },
  "base-url": { type: "string" },
  price: { type: "string" },
  budget: { type: "string", default: "0.25" },
  "max-turns": { type: "string", default: "12" },
  timeout: { type: "string", default: "10m" },
  seed: { type: "string", default: "1" },
  out: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

/** They would point the evaluation at its user's real store, logs or prompt. */
const OWNERS_SETTINGS = /^(WATCHD_(?!API_KEY$)|WATCHMAN_)/;

export interface Options {
  scenarios: Scenario[];
  mode: Mode;
  contender: Contender | "scripted" | undefined;
  seed: string;
  outDir: string;
  wantsHelp: boolean;
}

function chooseScenarios(filters: string[]): Scenario[] {
  const chosen = filters.flatMap((filter) => {
    const matches = SCENARIOS.filter(({ name }) => name.includes(filter));

    if (matches.length === 0) {
      throw new Error(`No scenario has "${filter}" in its name.`);
    }

    return matches;
  });

  return [...new Set(filters.length > 0 ? chosen : SCENARIOS)];
}

function readPrice(text: string): { input: number; output: number } {
  const [, input, output] = /^(\d*\.?\d+), ?(\d*\.?\d+)$/.exec(text) ?? [];

  if (!input) {
    throw new Error("--price takes two numbers, such as 3,15.");
  }

  return { input: Number(input), output: Number(output) };
}

/** Throws on wrong usage. Watch itself checks the values that are its settings. */
export function readOptions(args: string[], env: NodeJS.ProcessEnv): Options {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const { provider, model, price, mode, scripted } = values;
  const budgetUsd = Number(values.budget);

  if (mode !== "scheduled" && mode !== "once") {
    throw new Error("--mode takes scheduled or once.");
  }

  if (model && scripted) {
    throw new Error("Give --model or --scripted, not both.");
  }

  if (!model && (provider || values["base-url"] || price)) {
    throw new Error("Name the model with --model.");
  }

  if (!(budgetUsd > 0 && Number.isFinite(budgetUsd))) {
    throw new Error("--budget takes US dollars, such as 0.25.");
  }

  const settings = {
    provider,
    model,
    base_url: values["base-url"],
    prices: model && price ? { [model]: readPrice(price) } : undefined,
    max_turns: values["max-turns"],
    run_timeout: values.timeout,
  };

  const variables = Object.entries(env).filter(([name]) => !OWNERS_SETTINGS.test(name));
  const named = model ? { settings, budgetUsd, env: Object.fromEntries(variables) } : undefined;
  const startedAt = new Date().toISOString().slice(0, 19).replaceAll(":", "-");

  return {
    scenarios: chooseScenarios(positionals),
    mode,
    contender: scripted ? "scripted" : named,
    seed: values.seed,
    outDir: resolve(values.out ?? join(".eval", startedAt)),
    wantsHelp: values.help ?? false,
  };
}
