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
  /** Its own names for `sonnet`, `haiku` and `opus`. */
  aliases?: Readonly<Record<string, string>>;
}

export const PROVIDERS: Readonly<Record<Provider, ProviderFacts>> = {
  openrouter: {
    keyVariables: ["OPENROUTER_API_KEY"],
    aliases: {
      sonnet: "anthropic/claude-sonnet-4.5",
      haiku: "anthropic/claude-haiku-4.5",
      opus: "anthropic/claude-opus-4.5",
    },
  },
  anthropic: {
    keyVariables: ["ANTHROPIC_API_KEY"],
    aliases: { sonnet: "claude-sonnet-4-5", haiku: "claude-haiku-4-5", opus: "claude-opus-4-5" },
  },
  openai: { keyVariables: ["OPENAI_API_KEY"] },
  google: { keyVariables: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"] },
  ollama: { keyVariables: [] },
  "openai-compatible": { keyVariables: [] },
  "claude-code": { keyVariables: [], aliases: { sonnet: "sonnet", haiku: "haiku", opus: "opus" } },
};

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as Provider[];

export function isClaudeAlias(model: string): boolean {
  return ["sonnet", "haiku", "opus"].includes(model);
}

/** The provider of a model that is named without one. */
export function impliedProvider(model = ""): Provider {
  return isClaudeAlias(model) ? "claude-code" : "openrouter";
}
