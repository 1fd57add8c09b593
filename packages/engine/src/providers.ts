export type Provider =
  "openrouter" | "anthropic" | "openai" | "google" | "ollama" | "openai-compatible" | "claude-code";

/** A model with all that is needed to call it. */
export interface ModelChoice {
  provider: Provider;
  model: string;
  baseUrl?: string;
  apiKey?: string;
}

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ProviderFacts {
  /** The variables that may hold its key. Empty when it needs none. */
  keyVariables: readonly string[];
  /** Current, priced and cheap: the one to offer to someone who names none. */
  suggestedModel?: string;
  /** Its own names for `sonnet`, `haiku` and `opus`. */
  aliases?: Readonly<Record<string, string>>;
}

/** The only place that names models. A test checks that each has a published price. */
export const PROVIDERS: Readonly<Record<Provider, ProviderFacts>> = {
  anthropic: {
    keyVariables: ["ANTHROPIC_API_KEY"],
    suggestedModel: "claude-haiku-5-5",
    aliases: { sonnet: "claude-sonnet-5-5", haiku: "claude-haiku-5-5", opus: "claude-opus-5-5" },
  },
  openai: { keyVariables: ["OPENAI_API_KEY"], suggestedModel: "gpt-6-luna" },
  google: {
    keyVariables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"],
    suggestedModel: "gemini-3.8-flash",
  },
  openrouter: {
    keyVariables: ["OPENROUTER_API_KEY"],
    suggestedModel: "anthropic/claude-haiku-5.5",
    aliases: {
      sonnet: "anthropic/claude-sonnet-5.5",
      haiku: "anthropic/claude-haiku-5.5",
      opus: "anthropic/claude-opus-5.5",
    },
  },
  "claude-code": {
    keyVariables: [],
    suggestedModel: "sonnet",
    aliases: { sonnet: "sonnet", haiku: "haiku", opus: "opus" },
  },
  ollama: { keyVariables: [] },
  "openai-compatible": { keyVariables: [] },
};

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as Provider[];

export function isClaudeAlias(model: string): boolean {
  return ["sonnet", "haiku", "opus"].includes(model);
}

/** The provider of a model that is named without one. */
export function impliedProvider(model = ""): Provider {
  return isClaudeAlias(model) ? "claude-code" : "openrouter";
}
