import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ModelChoice, Provider } from "../providers.js";
import type { Diagnosis } from "./diagnose.js";

export type SdkProvider = Exclude<Provider, "claude-code">;

/** Always given in full: a provider looks in `process.env` for whatever is left out. */
export type Access = { baseURL: string; apiKey: string };

/** One way of speaking to a server. Its package is loaded only when it is used. */
export interface Api {
  create(choice: ModelChoice, access: Access): Promise<LanguageModelV3>;
  providerOptions?: SharedV3ProviderOptions;
  /** Whether a failure calls for the next API of the list. */
  givesWayTo?(failure: Diagnosis): boolean;
}

interface Service {
  defaultUrl?: string;
  apis(choice: ModelChoice): [Api, ...Api[]];
}

/** A 404 that speaks of a model comes from the API itself. */
function isMissing({ status, detail = "" }: Diagnosis): boolean {
  return status === 405 || (status === 404 && !/\bmodel\b/i.test(detail));
}

/** OpenAI's newest models take tools on chat completions only if they may not reason. */
function asksForResponses({ status, detail = "" }: Diagnosis): boolean {
  return (status === 400 || status === 404) && /v1\/responses|Responses API/i.test(detail);
}

const OPENAI_RESPONSES: Api = {
  create: async ({ model }, access) =>
    (await import("@ai-sdk/openai")).createOpenAI(access).responses(model),
  // OpenAI would otherwise keep each response, with the logs that it quotes.
  providerOptions: { openai: { store: false } },
  givesWayTo: isMissing,
};

const OPENAI_CHAT: Api = {
  create: async ({ model }, access) =>
    (await import("@ai-sdk/openai")).createOpenAI(access).chat(model),
  providerOptions: { openai: { store: false } },
  givesWayTo: asksForResponses,
};

const OPENAI_CHAT_WITHOUT_REASONING: Api = {
  ...OPENAI_CHAT,
  providerOptions: { openai: { store: false, reasoningEffort: "none" } },
};

const COMPATIBLE: Api = {
  create: async ({ provider, model }, access) =>
    (await import("@ai-sdk/openai-compatible"))
      .createOpenAICompatible({ name: provider, ...access })
      .chatModel(model),
  givesWayTo: asksForResponses,
};

const OPENROUTER: Api = {
  create: async ({ model }, access) =>
    (await import("@openrouter/ai-sdk-provider")).createOpenRouter(access).chat(model),
};

const ANTHROPIC: Api = {
  create: async ({ model }, access) =>
    (await import("@ai-sdk/anthropic")).createAnthropic(access)(model),
};

const GOOGLE: Api = {
  create: async ({ model }, access) =>
    (await import("@ai-sdk/google")).createGoogleGenerativeAI(access)(model),
};

const OLLAMA: Api = {
  create: async ({ model }, { baseURL, apiKey }) =>
    (await import("./ollama.js")).createOllamaChat(model, baseURL, apiKey),
  givesWayTo: isMissing,
};

export const SERVICES: Record<SdkProvider, Service> = {
  openrouter: { defaultUrl: "https://openrouter.ai/api/v1", apis: () => [OPENROUTER] },
  anthropic: { defaultUrl: "https://api.anthropic.com/v1", apis: () => [ANTHROPIC] },
  google: { defaultUrl: "https://generativelanguage.googleapis.com/v1beta", apis: () => [GOOGLE] },
  ollama: { defaultUrl: "http://127.0.0.1:11434/v1", apis: () => [OLLAMA, COMPATIBLE] },

  openai: {
    defaultUrl: "https://api.openai.com/v1",
    // Many gateways lack the Responses API.
    apis: ({ baseUrl }) =>
      baseUrl ? [OPENAI_CHAT, OPENAI_RESPONSES, OPENAI_CHAT_WITHOUT_REASONING] : [OPENAI_RESPONSES],
  },

  "openai-compatible": {
    apis: () => [COMPATIBLE, OPENAI_RESPONSES, OPENAI_CHAT_WITHOUT_REASONING],
  },
};
