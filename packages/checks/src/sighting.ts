export type Severity = "minor" | "major";

/** What kind of trouble it is. Among problems that begin together, this ranks the likely cause. */
export type Cause =
  | "dependency_down"
  | "resource_exhausted"
  | "process_down"
  | "exception"
  | "failing_requests"
  | "slowness"
  | "silence"
  | "security"
  /** A slow matter of its own, such as a certificate that ends or a pending migration. */
  | "separate";

/** What an incident is built from, with no model. Times are epoch milliseconds. */
export interface Facts {
  cause?: Cause;
  /** A `state` is measured directly, so a clean look shows that it is over. An `event` happened. */
  kind?: "state" | "event";
  /** How often it happened since the last look. */
  count?: number;
  /** By the source's own times, where it has them. */
  firstAt?: number;
  /** What is measured at the look itself has none. */
  lastAt?: number;
  /** A request to the same route succeeded at this time, after the last one that failed. */
  recoveredAt?: number;
  /** The requests that suffer, as `GET /items/:id`. */
  routes?: string[];
  /** Their share of all requests, from 0 to 1. */
  share?: number;
  /** The entry as it was logged, with its stack trace. */
  trace?: string;
  /** The name of the series that shows it. */
  series?: string;
}

/** A problem as one look saw it. All its text is plain, and may come from outside. */
export interface Sighting {
  /** The same problem has the same key in every look. */
  key: string;
  /** Keys that earlier releases gave to this problem, so that a muted finding stays muted. */
  formerKeys?: string[];
  severity: Severity;
  title: string;
  /** The culprit, the evidence and a first step. */
  detail?: string;
  facts?: Facts;
  /** A notice: it is told once, makes no incident, and ends without a word. */
  once?: boolean;
}

/** Something that happened and is no problem in itself, for an incident's timeline. */
export interface TimelineEvent {
  kind: "restart" | "migration" | "deploy";
  /** Plain text: `shop-web restarted`. */
  title: string;
  /** Epoch milliseconds. Default: the time of the look. */
  at?: number;
  /** The hashes of the commits that a deploy brought, newest first. */
  commits?: string[];
}

/** No problem by itself, but worth a model's look. `at` is epoch milliseconds. */
export type Lead =
  /** The code has changed since the commit `previous`. */
  | { kind: "deploy"; previous: string; at: number }
  /** The log group `key` is a kind of warning that was not seen before. */
  | { kind: "warning"; key: string; at: number };
