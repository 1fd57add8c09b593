import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { InjectedModel } from "../engine.js";
import { ModelFailure } from "../model-failure.js";
import type { PricedModel } from "../price.js";
import type { ModelChoice, Provider } from "../providers.js";
import { PROVIDERS } from "../providers.js";

/** A model that is ready to be called. */
export interface Connection {
  model: LanguageModelV3;
  priced: PricedModel;
  /** Whether it caches only what is marked, and charges for that. The others cache unasked. */
  marksCache: boolean;
  providerOptions?: SharedV3ProviderOptions;
  /** Where the owner puts its key. */
  keyVariable?: string;
}

type SdkProvider = Exclude<Provider, "claude-code">;

interface Service {
  defaultUrl?: string;
  create(choice: ModelChoice, access: Access): Promise<LanguageModelV3>;
}

/** Always given in full: a provider looks in `process.env` for whatever is left out. */
type Access = { baseURL: string; apiKey: string };

const SERVICES: Record<SdkProvider, Service> = {
  openrouter: {
    defaultUrl: "https://openrouter.ai/api/v1",
    async create({ model }, access) {
      const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");

      return createOpenRouter(access).chat(model);
    },
  },

  anthropic: {
    defaultUrl: "https://api.anthropic.com/v1",
    async create({ model }, access) {
      const { createAnthropic } = await import("@ai-sdk/anthropic");

      return createAnthropic(access)(model);
    },
  },

  openai: {
    defaultUrl: "https://api.openai.com/v1",
    async create({ model, baseUrl }, access) {
      const { createOpenAI } = await import("@ai-sdk/openai");
      const openai = createOpenAI(access);

      // Some models answer only on the Responses API, which many gateways lack.
      return baseUrl ? openai.chat(model) : openai.responses(model);
    },
  },

  google: {
    defaultUrl: "https://generativelanguage.googleapis.com/v1beta",
    async create({ model }, access) {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");

      return createGoogleGenerativeAI(access)(model);
    },
  },

  ollama: { defaultUrl: "http://127.0.0.1:11434/v1", create: createCompatible },
  "openai-compatible": { create: createCompatible },
};

export async function connect(choice: ModelChoice | InjectedModel): Promise<Connection> {
  if ("modelId" in choice) {
    return adopt(choice);
  }

  const { defaultUrl, create } = SERVICES[choice.provider as SdkProvider];
  const [keyVariable] = PROVIDERS[choice.provider].keyVariables;

  if (keyVariable && !choice.apiKey) {
    throw new ModelFailure(
      "failed",
      `${choice.model} needs a key for ${choice.provider}. Set ${keyVariable} in the environment or in .env.`,
    );
  }

  const access = { baseURL: addressOf(choice, defaultUrl), apiKey: choice.apiKey ?? "" };

  return {
    model: await create(choice, access),
    priced: choice,
    marksCache: marksCache(choice),
    // OpenAI would otherwise keep each response, with the logs that it quotes.
    providerOptions: choice.provider === "openai" ? { openai: { store: false } } : undefined,
    keyVariable,
  };
}

function adopt(model: InjectedModel): Connection {
  if (model.specificationVersion !== "v3") {
    throw new ModelFailure("failed", `${model.modelId} must come from a provider for AI SDK 6.`);
  }

  const priced = { provider: model.provider.replace(/\..*/, ""), model: model.modelId };

  return { model, priced, marksCache: marksCache(priced) };
}

async function createCompatible(choice: ModelChoice, access: Access): Promise<LanguageModelV3> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");

  return createOpenAICompatible({ name: choice.provider, ...access }).chatModel(choice.model);
}

/** An address with no path, such as `http://gpu-box:11434`, gets the provider's usual one. */
function addressOf({ model, baseUrl }: ModelChoice, defaultUrl?: string): string {
  const address = baseUrl ?? defaultUrl;

  if (!address || !/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new ModelFailure(
      "failed",
      `${model} needs its server's address. Set base_url, such as http://127.0.0.1:8080/v1.`,
    );
  }

  const url = new URL(address);

  if (defaultUrl && url.pathname === "/") {
    url.pathname = new URL(defaultUrl).pathname;
  }

  return url.href;
}

function marksCache({ provider, model }: PricedModel): boolean {
  return provider === "anthropic" || (provider === "openrouter" && model.includes("anthropic/"));
}
