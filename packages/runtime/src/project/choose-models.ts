import {
  impliedProvider,
  isClaudeAlias,
  type ModelChoice,
  PROVIDERS,
  type Provider,
} from "@watch/engine";
import { WatchError } from "../contracts/watch-error.js";
import type { Agent } from "./agent.js";
import type { Project } from "./project.js";
import type { Settings } from "./settings.js";

const DEFAULT_MODEL = "sonnet";

/** The provider that the project's `model`, `base_url` and `api_key` belong to. */
function providerOf(settings: Settings): Provider {
  return settings.provider ?? impliedProvider(settings.model);
}

function firstChoice({ settings }: Project, agent: Agent): ModelChoice | undefined {
  const sharesProvider = !agent.provider || agent.provider === providerOf(settings);
  const model = agent.model ?? (sharesProvider ? settings.model : undefined);
  const provider = agent.provider ?? settings.provider ?? impliedProvider(model ?? DEFAULT_MODEL);

  if (model) {
    return { provider, model };
  }

  if (agent.probe || agent.name === "ask") {
    return undefined;
  }

  if (!PROVIDERS[provider].aliases) {
    throw new WatchError(
      "settings",
      `${agent.name} needs a model for ${provider}. Set model in its file or in watchd.yaml.`,
    );
  }

  return { provider, model: DEFAULT_MODEL };
}

/** Adds the address and key. The project's key goes only to the project's own address. */
function complete({ settings, variables }: Project, choice: ModelChoice): ModelChoice {
  const { provider } = choice;
  const { keyVariables, aliases } = PROVIDERS[provider];

  const isProjects =
    provider === providerOf(settings) && (!choice.baseUrl || choice.baseUrl === settings.baseUrl);

  const shared: Partial<Settings> = isProjects ? settings : {};
  const model = (isClaudeAlias(choice.model) && aliases?.[choice.model]) || choice.model;
  const baseUrl = choice.baseUrl ?? shared.baseUrl;
  const usualKey = keyVariables.map((name) => variables[name]?.trim()).find(Boolean);
  const apiKey = choice.apiKey ?? shared.apiKey ?? usualKey;

  if (!apiKey && keyVariables.length > 0) {
    throw new WatchError(
      "settings",
      `${keyVariables[0]} is not set, and ${provider} needs it for ${model}. Set it in the environment or in .env.`,
    );
  }

  if (!baseUrl && provider === "openai-compatible") {
    throw new WatchError(
      "settings",
      `base_url is not set, and ${provider} needs it for ${model}. Set it in watchd.yaml, or set WATCHD_BASE_URL.`,
    );
  }

  return { provider, model, baseUrl, apiKey };
}

/**
 * The models to try, in order. Empty when the agent goes without: it has no prompt, or it has a
 * probe (or is `ask`) and nobody named a model. A key alone never selects one.
 */
export function chooseModels(project: Project, agent: Agent): ModelChoice[] {
  const first = agent.prompt ? firstChoice(project, agent) : undefined;

  return first ? [first, ...project.settings.fallback].map((one) => complete(project, one)) : [];
}
