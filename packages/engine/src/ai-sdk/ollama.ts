import type { LanguageModelV3 } from "@ai-sdk/provider";
import { createOllama } from "ollama-ai-provider-v2";
import { boundTextTokens } from "./token-bound.js";

/** Each change of size makes Ollama load the model again, so there are few. */
const CONTEXT_SIZES = [16_384, 32_768, 65_536];
const LARGEST_CONTEXT = 131_072;

/** What the provider writes, of which Ollama reads only the messages and the tools. */
interface ChatBody {
  model: string;
  messages: unknown[];
  tools?: unknown[];
  tool_choice?: unknown;
  temperature?: number;
  max_output_tokens?: number;
}

/** Ollama's own API. Its `/v1` cannot set the context, and drops the oldest messages to fit. */
export function createOllamaChat(model: string, v1Url: string, apiKey: string): LanguageModelV3 {
  const ollama = createOllama({
    baseURL: v1Url.replace(/(\/v1|\/api)?\/?$/, "/api"),
    headers: apiKey ? { authorization: `Bearer ${apiKey}` } : {},
    fetch: (url, init) =>
      fetch(url, { ...init, body: JSON.stringify(toNative(JSON.parse(String(init?.body)))) }),
  });

  return ollama.chat(model);
}

function toNative(body: ChatBody): object {
  const { model, messages, temperature, max_output_tokens: num_predict = 0 } = body;
  const tools = body.tool_choice === "none" ? undefined : body.tools;

  const neededTokens = boundTextTokens(JSON.stringify([messages, tools])) + num_predict;
  const num_ctx = CONTEXT_SIZES.find((size) => size >= neededTokens) ?? LARGEST_CONTEXT;

  return {
    model,
    messages,
    tools,
    stream: false,
    // What does not fit, because the model's own context is smaller, is then an error.
    truncate: false,
    shift: false,
    options: { num_ctx, num_predict, temperature },
  };
}
