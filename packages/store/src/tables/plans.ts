export interface PlanRecord {
  runId: string;
  agent: string;
  host: string;
  state: string;
  /** Equal for plans that would do the same. */
  digest: string;
  createdAt: number;
  expiresAt: number;
  body: unknown;
}

export interface PlanTable {
  /** Inserts, or replaces the plan of the same run. */
  put(plan: PlanRecord): Promise<void>;
  get(runId: string): Promise<PlanRecord | undefined>;
  /** Newest first. */
  list(filter: { state: string; agent?: string; host?: string }): Promise<PlanRecord[]>;
  /** Deletes the plans in one state that were made before a time. */
  deleteBefore(state: string, at: number): Promise<void>;
}
