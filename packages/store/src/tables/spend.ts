/** One model call. */
export interface SpendRecord {
  runId: string;
  /** Counts the run's calls from 1. */
  call: number;
  at: number;
  model: string;
  /** Null when the price is unknown. */
  costNanoUsd: number | null;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
}

export interface SpendTotal {
  agent: string;
  goal: string | null;
  costNanoUsd: number;
  hasUnknownCost: boolean;
  /** How many of the calls have no cost, because their price is unknown. */
  unknownCosts: number;
}

export interface SpendTable {
  /** Books a call, or corrects its earlier booking, together with its run's totals. */
  put(call: SpendRecord): Promise<void>;
  list(runId: string): Promise<SpendRecord[]>;
  /** Calls made at or after a time, summed by their run's agent and goal. */
  totalsSince(at: number): Promise<SpendTotal[]>;
}
