import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findPrice, type ModelChoice } from "@watch/engine";
import { messageOf } from "../../contracts/watch-error.js";
import type { Agent } from "../../project/agent.js";
import { chooseModels } from "../../project/choose-models.js";
import { adHocAgent } from "../../project/find-agent.js";
import { HOW_TO_ADD_A_MODEL } from "../../project/models.js";
import type { Project } from "../../project/project.js";
import { failed, ok, type Result, skipped, warning } from "./check.js";

/** Every model that a run could call, fallbacks included, each once. */
export interface ModelSurvey {
  models: { choice: ModelChoice; agents: Agent[] }[];
  /** Why some agent's models cannot be chosen: a missing key, say. */
  faults: string[];
}

export function surveyModels(project: Project): ModelSurvey {
  const models = new Map<string, ModelSurvey["models"][number]>();
  const faults = new Set<string>();

  for (const agent of [...project.agents, adHocAgent(project, "ask", "Any task.")]) {
    try {
      for (const choice of chooseModels(project, agent)) {
        const key = JSON.stringify(choice);

        models.set(key, { choice, agents: [...(models.get(key)?.agents ?? []), agent] });
      }
    } catch (error) {
      faults.add(messageOf(error));
    }
  }

  return { models: [...models.values()], faults: [...faults] };
}

export function labelOf({ provider, model }: ModelChoice): string {
  return `${model} (${provider})`;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);

    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function checkModel({ variables }: Project, choice: ModelChoice): Result {
  if (choice.provider !== "claude-code") {
    return ok(
      `${labelOf(choice)} ${choice.apiKey ? "has a key" : "is used without a key"}. It was not called.`,
    );
  }

  const path = (variables.PATH?.split(delimiter) ?? [])
    .map((dir) => join(dir, "claude"))
    .find(isProgram);

  return path
    ? ok(`${labelOf(choice)} runs through ${path}. It was not called.`)
    : failed(
        `${labelOf(choice)} needs the \`claude\` command, which is not on PATH.`,
        "Run `npm install -g @anthropic-ai/claude-code` and log in, or name another provider.",
      );
}

export function checkChoices({ models, faults }: ModelSurvey): Result[] {
  if (models.length + faults.length === 0) {
    return [warning("No model is named, so only probes run.", `To add one, ${HOW_TO_ADD_A_MODEL}`)];
  }

  return faults.map((fault) =>
    failed(
      fault,
      "Prefer .env or watchd.yaml: a service or cron does not get your shell's variables.",
    ),
  );
}

async function checkPrice(
  { settings }: Project,
  { choice, agents }: ModelSurvey["models"][number],
): Promise<Result> {
  if (choice.provider === "claude-code") {
    return ok(`${labelOf(choice)} reports its own cost.`);
  }

  const price = await findPrice(choice, settings.prices);

  if (price) {
    return ok(
      `${labelOf(choice)} costs $${price.input} in and $${price.output} out per million tokens.`,
    );
  }

  const remedy = `Add it to watchd.yaml, in USD per million tokens: prices: { ${JSON.stringify(choice.model)}: { input: 3, output: 15 } }`;

  const isBudgeted = agents.some(
    ({ budgetUsd, goal }) =>
      (budgetUsd ?? goal?.dailyBudgetUsd ?? settings.dailyBudgetUsd) !== undefined,
  );

  return isBudgeted
    ? failed(`${labelOf(choice)} has no known price, so it is refused under a budget.`, remedy)
    : warning(`${labelOf(choice)} has no known price, so its cost may show as unknown.`, remedy);
}

export async function checkPrices(
  project: Project,
  { models, faults }: ModelSurvey,
): Promise<Result[]> {
  if (models.length === 0) {
    return [faults.length > 0 ? skipped("model") : ok("No model is named, so nothing is spent.")];
  }

  return Promise.all(models.map((model) => checkPrice(project, model)));
}
