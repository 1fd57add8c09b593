import type { Assignment } from "@watch/engine";
import type { Agent } from "../project/agent.js";
import { chooseModels } from "../project/choose-models.js";
import type { Runtime } from "../runtime.js";

export const HOW_TO_ADD_A_MODEL =
  "set `provider` and `model` in `watchd.yaml` (or `WATCHD_PROVIDER` and `WATCHD_MODEL`), " +
  "and put the provider's key in `.env`.";

/** Empty when the agent runs without a model. Throws when a key is missing. */
export function modelsFor(runtime: Runtime, agent: Agent): Assignment["models"] {
  if (!agent.prompt) {
    return [];
  }

  return runtime.model ? [runtime.model] : chooseModels(runtime.project(), agent);
}

export function nameOfModel(model: Assignment["models"][number]): string {
  return "modelId" in model ? model.modelId : model.model;
}
