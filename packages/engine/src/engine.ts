import type { LanguageModel } from "ai";
import type { Mask } from "./mask.js";
import type { ModelChoice, Price } from "./providers.js";
import type { Tool } from "./tool.js";

/** An AI SDK model that an embedder passes in place of the settings' own. */
export type InjectedModel = Extract<LanguageModel, { specificationVersion: "v3" }>;

/** `inputTokens` includes the cache's, and `outputTokens` the reasoning. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
}

export interface Booking {
  /** Replaces the bound with the real cost: null if unknown. Unclosed, the bound stands. */
  close(costNanoUsd: number | null, usage: Usage): Promise<void>;
}

/** The run's money. No request leaves before `open` has resolved. */
export interface Meter {
  /** True under a budget that the owner set: a model with no known price is then refused. */
  readonly needsPrice: boolean;
  remainingNanoUsd(): number;
  /** Durably books a call at its bound, which must fit in what remains: null if unknown. */
  open(model: string, boundNanoUsd: number | null): Promise<Booking>;
}

export type EngineEvent =
  | { type: "reasoning"; text: string }
  | { type: "text"; text: string }
  /** A retry or a change to a fallback model, in words for the owner. */
  | { type: "notice"; text: string };

/** JSON that lets the same engine carry on later. */
export type Conversation =
  | {
      engine: "ai-sdk";
      messages: unknown[];
      /** Input tokens that the provider counted beyond what the text accounts for. */
      hiddenTokens?: number;
    }
  | { engine: "claude-code"; sessionId: string; costSoFarNanoUsd: number };

/** A finished call of one of Claude's own tools. Its texts are masked and shortened. */
export interface BuiltInCall {
  name: string;
  args: string;
  ok: boolean;
  result: string;
  durationMs: number;
  /** It succeeded, and is of a kind that reads something. */
  hasLooked: boolean;
}

export interface ClaudeOptions {
  /** The built-in tools to offer. */
  tools: readonly string[];
  /** Leaves out those that can change anything, and ignores `permissionMode`. */
  readOnly: boolean;
  permissionMode?: string;
  cwd: string;
  /** Its environment. The engine adds what `claude` needs to log in. */
  env: Readonly<Record<string, string>>;
  onCall?(call: BuiltInCall): void;
}

export interface ThinkOptions {
  /** Tried in order: the first model, then the fallbacks. */
  models: readonly (ModelChoice | InjectedModel)[];
  /** The user turn: the task, or what to say on resuming. */
  prompt: string;
  meter: Meter;
  system?: string;
  /** They run one at a time. */
  tools?: readonly Tool[];
  /** From an earlier `Thought`. The system prompt and the tools may have changed since. */
  resume?: Conversation;
  /** By model. They take the place of the published ones. */
  prices?: Readonly<Record<string, Price>>;
  maxTurns?: number;
  temperature?: number;
  /** The environment from which `claude` gets its PATH, HOME and login. */
  variables?: Readonly<Record<string, string>>;
  claude?: ClaudeOptions;
  mask?: Mask;
  signal?: AbortSignal;
  /** False once the tools have been told all: an empty answer then ends the loop, not a retry. */
  needsAnswer?(): boolean;
  emit?(event: EngineEvent): void;
  /** For back-off. Resolves early when the signal aborts. */
  sleep?(delayMs: number, signal: AbortSignal): Promise<void>;
}

type WithoutDefault = "resume" | "temperature";

/** The options with their defaults, and with every text masked. */
export type Assignment = Required<Omit<ThinkOptions, WithoutDefault>> &
  Pick<ThinkOptions, WithoutDefault>;

/** `unavailable` is an outage that may pass; `failed` needs the owner: a bad key, no price. */
export type Ending =
  "finished" | "out_of_steps" | "out_of_budget" | "unavailable" | "failed" | "aborted";

/** What came of thinking, however it ended. Every text in it is masked. */
export interface Thought {
  ending: Ending;
  /** The model's last words, kept for a partial report too. May be empty. */
  text: string;
  /** Why it did not finish, with the remedy if there is one. */
  error?: string;
  /** Why the first model gave way, when a fallback saw the work through. */
  fellBackFrom?: string;
  /** The model that answered last. */
  model: string;
  turns: number;
  conversation?: Conversation;
}
