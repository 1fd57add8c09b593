export interface NewRun {
  id: string;
  agent: string;
  goal: string | null;
  host: string;
  trigger: string;
  status: string;
  verdict: string | null;
  result: string;
  error: string | null;
  startedAt: number;
  /** The calendar day of `startedAt` in the caller's time zone: `2027-03-28`. */
  day: string;
  durationMs: number;
  /** Names the version of the agent's instructions. */
  revision: string | null;
  /** Whether the run was given money for a model. */
  funded: boolean;
  /** The run's spending limit, for as long as it holds one. Else 0. */
  reservedNanoUsd: number;
  awaitsRating: boolean;
  details: unknown;
}

/** The store keeps the added fields in step with the run's spend and ratings. */
export interface RunRecord extends NewRun {
  /** The sum of the calls whose cost is known. */
  costNanoUsd: number;
  hasUnknownCost: boolean;
  inputTokens: number;
  outputTokens: number;
  /** The latest rating. */
  rating: string | null;
}

export interface RunFilter {
  agent?: string;
  host?: string;
  status?: string;
  awaitsRating?: boolean;
  funded?: boolean;
  exceptStatuses?: readonly string[];
  /** Only runs that started at or after this time. */
  since?: number;
  /** Only runs that started before this time. */
  until?: number;
  /** Only runs that have one of these statuses, or one of these verdicts. Neither may be empty. */
  anyOf?: { statuses: readonly string[]; verdicts: readonly string[] };
  /** A run's id: only runs that come after it in the listing, for paging. */
  before?: string;
  limit?: number;
}

/** The runs that share an agent, goal, day, revision, status, verdict and rating. */
export interface RunTally
  extends Pick<
    RunRecord,
    | "agent"
    | "goal"
    | "day"
    | "revision"
    | "status"
    | "verdict"
    | "rating"
    | "funded"
    | "costNanoUsd"
    | "hasUnknownCost"
    | "inputTokens"
    | "outputTokens"
  > {
  runs: number;
}

export interface RunTable {
  /** Gives false, and changes nothing, when the id is taken. */
  insert(run: NewRun): Promise<boolean>;
  update(id: string, changes: Partial<Omit<NewRun, "id">>): Promise<void>;
  get(id: string): Promise<RunRecord | undefined>;
  idsStartingWith(prefix: string, limit: number): Promise<string[]>;
  /** Newest first; of runs that started together, the one inserted last. */
  list(filter?: RunFilter): Promise<RunRecord[]>;
  tally(filter?: { sinceDay?: string; funded?: boolean }): Promise<RunTally[]>;
  /** Empties the `result` of runs that started before a time, which then await no rating. */
  clearResultsBefore(at: number, filter: { exceptTrigger: string }): Promise<void>;
}
