import type { InjectedModel, ThinkOptions } from "@watch/engine";
import type { Agent } from "./agent.js";
import { chooseModels } from "./choose-models.js";
import type { ProjectContext } from "./follow-project.js";

/** What it takes to say which model an agent uses. */
export interface ModelContext extends ProjectContext {
  /** An embedder's own, in place of those that the files name. */
  model: InjectedModel | undefined;
}

export const HOW_TO_ADD_A_MODEL =
  "set `provider` and `model` in `watchd.yaml` (or `WATCHD_PROVIDER` and `WATCHD_MODEL`), " +
  "and put the provider's key in `.env`.";

/** Empty when the agent runs without a model. Throws when a key is missing. */
export function modelsFor(context: ModelContext, agent: Agent): ThinkOptions["models"] {
  if (!agent.prompt) {
    return [];
  }

  return context.model ? [context.model] : chooseModels(context.project(), agent);
}

export function nameOfModel(model: ThinkOptions["models"][number]): string {
  return "modelId" in model ? model.modelId : model.model;
}
