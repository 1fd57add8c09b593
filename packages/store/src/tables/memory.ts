export interface MemoryVersion {
  agent: string;
  /** Counts the agent's versions from 1. A number is never reused. */
  version: number;
  content: string;
  author: string;
  at: number;
}

export interface MemoryTable {
  append(memory: Omit<MemoryVersion, "version">): Promise<MemoryVersion>;
  /** Newest first. */
  list(agent: string, limit?: number): Promise<MemoryVersion[]>;
  /** Deletes all but the newest `count` versions. `count` is at least 1. */
  keepNewest(agent: string, count: number): Promise<void>;
}
