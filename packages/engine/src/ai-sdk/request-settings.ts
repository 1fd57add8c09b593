import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Connection } from "./connect.js";
import type { Diagnosis } from "./diagnose.js";
import { withoutReasoning } from "./transcript.js";

const DEFAULT_TEMPERATURE = 0.2;
const MAX_OUTPUT_TOKENS = 8192;
const SMALLEST_OUTPUT_LIMIT = 1024;

/** From Gemini 3 on, a low temperature is accepted, but can send the model round in loops. */
const KEEPS_OWN_TEMPERATURE = /gemini-(?![12]\.)/;

/** What one model's requests ask for, less whatever its server has refused. */
export class RequestSettings {
  private temperature: number | undefined;
  private maxOutputTokens = MAX_OUTPUT_TOKENS;
  private replaysReasoning = true;

  constructor(
    private readonly connection: Connection,
    temperature: number | undefined,
  ) {
    const keepsOwn = KEEPS_OWN_TEMPERATURE.test(connection.priced.model);

    this.temperature = temperature ?? (keepsOwn ? undefined : DEFAULT_TEMPERATURE);
  }

  applyTo(params: LanguageModelV3CallOptions): LanguageModelV3CallOptions {
    const { temperature, maxOutputTokens, replaysReasoning, connection } = this;
    const prompt = replaysReasoning ? params.prompt : withoutReasoning(params.prompt);

    return {
      ...params,
      temperature,
      maxOutputTokens,
      prompt: connection.marksCache ? markForCache(prompt) : prompt,
    };
  }

  /** False if the refusal names nothing that can be given up. */
  giveUpRefused({ status, message }: Diagnosis): boolean {
    if (status !== 400 && status !== 422) {
      return false;
    }

    if (this.temperature !== undefined && /temperature/i.test(message)) {
      this.temperature = undefined;
      return true;
    }

    // Groq and Cerebras refuse the field that DeepSeek demands.
    if (this.replaysReasoning && /reasoning_content|signature/i.test(message)) {
      this.replaysReasoning = false;
      return true;
    }

    if (
      this.maxOutputTokens > SMALLEST_OUTPUT_LIMIT &&
      /max_?\w*tokens|context length/i.test(message)
    ) {
      this.maxOutputTokens /= 2;
      return true;
    }

    return false;
  }
}

/** The system prompt is shared between runs, and the rest by the next turn of this one. */
function markForCache(prompt: LanguageModelV3Message[]): LanguageModelV3Message[] {
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };

  return prompt.map((message, index) =>
    index === 0 || index === prompt.length - 1 ? { ...message, providerOptions } : message,
  );
}
