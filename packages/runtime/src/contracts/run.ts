export const RUN_STATUSES = [
  "running",
  "success",
  "quiet",
  "satisfied",
  "pending",
  "approved",
  "rejected",
  "superseded",
  "expired",
  "incomplete",
  "error",
  "interrupted",
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const VERDICTS = [
  "unable_to_check",
  "needs_attention",
  "minor_issues",
  "all_clear",
] as const;
export type Verdict = (typeof VERDICTS)[number];
export const TRIGGERS = ["manual", "schedule", "approval", "import"] as const;
export type Trigger = (typeof TRIGGERS)[number];
export const OUTCOMES = ["useful", "neutral", "harmful"] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type Severity = "minor" | "major";

export interface Verification {
  command: string;
  passed: boolean;
  /** Null when it timed out or could not start. */
  exit_code: number | null;
  output: string;
  duration_ms: number;
  /** Set when the command gave no answer either way. */
  error?: string;
}

/** Why a run was or was not given money, and from which inputs. */
export interface Allocation {
  admitted: boolean;
  /** Null when the allocator was not asked: a manual run, or no daily budget. */
  score: number | null;
  reason: string;
  reserved_usd: number;
  estimated_cost_usd: number | null;
  remaining_usd_before: number | null;
  inputs?: { weight: number; runs: number; useful: number; neutral: number; harmful: number };
}

export interface PlanCall {
  name: string;
  args: Record<string, unknown>;
  format: "command" | "diff" | "json";
  /** The command in full, or the edit as a diff. */
  preview: string;
  /** After a crash, `started` means that the call may or may not have taken effect. */
  state: "waiting" | "started" | "done" | "failed";
  result?: string;
}

export interface Plan {
  explanation: string;
  /** Empty for a plan that is only prose. */
  calls: PlanCall[];
  /** Names this exact content. Pass it to `approve`, to approve only what was shown. */
  digest: string;
  /** What approving will do, in the host's words. Show it before asking. */
  effect: string;
  /** Claude Code's own tools that approving switches on, outside Watch's guards. */
  live_tools: string[];
  expires_at: string;
  decided_by: string | null;
  /** The run that carried the plan out. */
  execution_id: string | null;
}

export interface Rating {
  value: Outcome;
  /** `owner`, `verify`, `plan` or `pull_request`. */
  source: string;
  note: string | null;
  rated_at: string;
}

/** A message that some recipient has not got. A `refused` one is not tried again. */
export interface Undelivered {
  run_id: string | null;
  channel: string;
  state: "pending" | "refused";
  attempts: number;
  error: string | null;
  created_at: string;
}

export interface RunFinding {
  key: string;
  title: string;
  severity: Severity;
  detail: string;
}

/** What a run records besides the fields that the store can search by. */
export interface RunDetails {
  model: string | null;
  turns: number;
  /** Its slot had long passed when it started. */
  late: boolean;
  goal_hash: string | null;
  prompt_hash: string | null;
  allocation: Allocation | null;
  verification_before: Verification | null;
  verification_after: Verification | null;
  /** Those raised in this run. */
  findings: RunFinding[];
  looked_at: string[];
  failed_looks: { source: string; reason: string }[];
  /** The pending run whose plan this run carries out. */
  approves: string | null;
  /** Relative to the project folder. */
  report_path: string | null;
}

/** Times are ISO 8601. Every text is masked, yet comes from logs or a model: show it as text. */
export interface Run extends RunDetails {
  id: string;
  agent: string;
  goal: string | null;
  host: string;
  trigger: Trigger;
  status: RunStatus;
  verdict: Verdict | null;
  /** The report, as markdown. */
  result: string;
  error: string | null;
  /** Null when a model's price is unknown. */
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
  started_at: string;
  duration_ms: number;
  agent_hash: string | null;
  /** The latest rating. */
  outcome: Outcome | null;
  awaits_rating: boolean;
  outcome_ratings: Rating[];
  /** The plan that this run proposed, or carried out. */
  plan: Plan | null;
  undelivered: Undelivered[];
}

export interface RunQuery {
  agent?: string;
  status?: RunStatus;
  awaitsRating?: boolean;
  /** Only runs that began at or after this: an ISO time, epoch milliseconds, or `12h` for so long ago. */
  since?: string | number | Date;
  /** Only runs that began before this, given as `since` is. */
  until?: string | number | Date;
  /** Only runs that failed, were cut short, or whose verdict is not `all_clear`. */
  trouble?: boolean;
  /** Leaves out runs of these statuses, such as `quiet`. */
  except?: readonly RunStatus[];
  /** A run's id: only older runs. */
  before?: string;
  /** Default: 20. */
  limit?: number;
}

export interface ScriptResult {
  ok: boolean;
  value: unknown;
  output: string;
  error: { code: string; message: string } | null;
}
