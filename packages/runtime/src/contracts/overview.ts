import type { Outcome, RunStatus, Severity, Undelivered, Verdict } from "./run.js";

export interface Finding {
  agent: string;
  host: string;
  key: string;
  title: string;
  severity: Severity;
  state: "open" | "snoozed" | "resolved";
  detail: string;
  source: "probe" | "model";
  /** The check that raised it, and alone can resolve it. Null for a model's. */
  check: string | null;
  /** How often it has happened since it opened. Null for a state, which is not counted. */
  count: number | null;
  opened_at: string;
  /** By the log's own times, where it has them. */
  first_seen_at: string;
  last_seen_at: string;
  resolved_at: string | null;
  /** Null while snoozed means for good. */
  snoozed_until: string | null;
  /** The run that last saw it. */
  run_id: string | null;
  incident_id: string | null;
}

export interface RunBrief {
  id: string;
  status: RunStatus;
  verdict: Verdict | null;
  cost_usd: number | null;
  started_at: string;
}

export interface AgentStatus {
  name: string;
  /** Relative to the project folder. */
  file: string;
  goal: string | null;
  authority: Authority;
  /** Null for a manual agent. */
  schedule: string | null;
  /** Null when only its probe runs. */
  model: string | null;
  budget_usd: number | null;
  critical: boolean;
  paused: boolean;
  next_due_at: string | null;
  /** Why the allocator last refused it, until it is admitted again. */
  held: string | null;
  spent_today_usd: number | null;
  /** Newest first. */
  recent_runs: RunBrief[];
}

export interface SchedulerStatus {
  /** `stalled`: its process is there, but it has stopped ticking. */
  state: "running" | "stalled" | "stopped";
  /** Null too when the one that runs is on another host. */
  pid: number | null;
  last_tick_at: string | null;
  has_heartbeat_url: boolean;
}

export interface HostStatus {
  name: string;
  state: "live" | "silent";
  /** None while it is silent. `cron` is `watchd up --once`. */
  roles: ("scheduler" | "worker" | "cron")[];
  last_seen_at: string;
}

/** The host's own account of how things stand. Nothing that a model says can improve it. */
export interface Health {
  state:
    | "needs_attention"
    | "unable_to_check"
    | "not_watching"
    | "recovering"
    | "minor_issues"
    | "all_clear";
  /** One plain line, which starts with the state in words. */
  text: string;
}

export interface Status {
  health: Health;
  /** When the present maintenance window ends. */
  quiet_until: string | null;
  now: string;
  host: string;
  timezone: string;
  scheduler: SchedulerStatus;
  /** By name. Empty unless the store is on Postgres. */
  hosts: HostStatus[];
  daily_budget_usd: number | null;
  /** Of the calls whose price is known. */
  spent_today_usd: number;
  has_unknown_cost: boolean;
  channels: string[];
  agents: AgentStatus[];
  open_incidents: number;
  open_findings: number;
  pending_plans: number;
  unrated_runs: number;
  undelivered: Undelivered[];
  /** Every channel refused, or did not answer, the last message that was tried on it. */
  is_cut_off: boolean;
  /** Files that do not load. */
  problems: { file: string; message: string }[];
  /** Settings that load but are unlikely to be meant, such as half of a channel's. */
  warnings: string[];
  /** What the host has announced and not yet taken back: an outage, a spent budget. */
  alerts: { text: string; since: string }[];
}

export interface AgentSpend {
  agent: string;
  runs: number;
  /** Null when a price is unknown. */
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
  outcomes: Record<Outcome, number>;
  cost_per_useful_usd: number | null;
}

export interface Costs {
  /** Dearest first. */
  agents: AgentSpend[];
  /** Oldest first. A day is `2027-03-28`, in the project's time zone. */
  days: (AgentSpend & { day: string })[];
}

export interface PortfolioEntry {
  agent: string;
  goal: string | null;
  score: number;
  reserve_usd: number;
  /** Whether it is funded now, or else the plan for the rest of the day funds it. */
  admit: boolean;
  reason: string;
  next_due_at: string | null;
  /** What the plan for the rest of the day gives it. */
  planned_runs: number;
  planned_usd: number;
  cost_per_useful_usd: number | null;
}

export interface Portfolio {
  /** Null when portfolio mode is off: every due agent runs, and `agents` is empty. */
  daily_budget_usd: number | null;
  spent_usd: number;
  remaining_usd: number | null;
  day_ends_at: string;
  pending: number;
  max_pending: number;
  unrated: number;
  max_unrated: number;
  /** Best first. */
  agents: PortfolioEntry[];
}

export interface MemoryVersion {
  version: number;
  author: string;
  saved_at: string;
  content: string;
}

export type Authority = "observe" | "propose" | "act";

export interface ImportResult {
  /** The folder that was read. */
  dir: string;
  imported: number;
  /** Runs that an earlier import brought. They gain only the ratings made since. */
  already_there: number;
  /** Ids of the imported runs that were pending, and are now `expired`. */
  expired: string[];
  failed: { file: string; error: string }[];
}
