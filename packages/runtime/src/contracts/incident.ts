import type { Cause } from "@watch/checks";
import type { Finding } from "./overview.js";
import type { Severity } from "./run.js";

/** A commit that may have caused an incident. */
export interface Suspect {
  commit: string;
  subject: string;
  /** The evidence, as a sentence. */
  reason: string;
}

/** Findings with one cause. All its text is plain, except `explanation`, and may come from a log. */
export interface Incident {
  id: string;
  /** Names the likeliest cause. */
  title: string;
  /** The worst that it has been. */
  severity: Severity;
  state: "open" | "resolved";
  started_at: string;
  /** When the trouble stopped, which is earlier than when Watch was sure of it. */
  ended_at: string | null;
  /** It is still open, but no look has seen any of it since this time. */
  recovering_since: string | null;
  cause: Cause | null;
  /** Which requests suffer, and their share of all, from 0 to 1. */
  impact: { routes: string[]; share: number | null };
  /** The innermost frame in the application's own code: `src/cart.js:3`. */
  place: string | null;
  /** The likeliest cause first. Each is as it was when it left the incident. */
  findings: Finding[];
  /** The likeliest first. */
  suspects: Suspect[];
  /** The names of the series that show it. */
  series: string[];
  /** The model's, in markdown. */
  explanation: string | null;
  /** The id of the resolved incident whose error has come back. */
  regression_of: string | null;
  /** False until the owner is told, and for good if a quiet window or a restart accounts for it. */
  announced: boolean;
  acked_at: string | null;
  snoozed_until: string | null;
}

export interface TimelineEntry {
  at: string;
  host: string | null;
  /** `deploy`, `restart`, `migration`, `quiet`, `message`, `ack`, `snooze`, or a finding's change. */
  kind: string;
  text: string;
}

export interface IncidentDetail extends Incident {
  suspects: (Suspect & { patch: string })[];
  /** Oldest first, from an hour before it began. */
  timeline: TimelineEntry[];
  /** What the likeliest cause looked like: a log entry with its trace, or a check's account. */
  evidence: string;
}

export interface IncidentQuery {
  /** Adds the resolved ones. */
  all?: boolean;
  /** Leaves out those resolved before this: an ISO time, epoch milliseconds, or `12h` for so long ago. */
  since?: string | number | Date;
}
