import type { UrlTarget } from "@watch/checks";
import type { ModelChoice, Price, Provider } from "@watch/engine";
import type { Schedule } from "./agent.js";

export type { ModelChoice, Price, Provider };

/** Flag, then environment, then `watchd.yaml`, then default. Paths are absolute. */
export interface Settings {
  dailyBudgetUsd?: number;
  exploration: number;
  maxUnrated: number;
  maxPending: number;
  /** An IANA name. Default: the machine's. */
  timezone: string;

  provider?: Provider;
  model?: string;
  baseUrl?: string;
  apiKey?: string;
  fallback: readonly ModelChoice[];
  prices: Readonly<Record<string, Price>>;
  /** Absent unless the owner set it. */
  temperature?: number;
  maxTurns: number;
  runTimeoutMs: number;
  promptPath?: string;

  readRoot: string;
  extraRoots: readonly string[];
  storageDir: string;
  /** Globs of the logs that the health probe reads. Empty: it looks in the usual places. */
  logs: readonly string[] | "off";
  maskEmails: boolean;
  urls: readonly UrlTarget[];
  /** By name, when each must check in. */
  jobs: Readonly<Record<string, Schedule>>;
  /** The kill switches. A function that is not listed is on. */
  tools: Readonly<Record<string, boolean>>;
  sandbox: { memoryBytes: number; cpuMs: number };
  limits: {
    globMatches: number;
    searchFiles: number;
    searchMatches: number;
    fileBytes: number;
    fetchBytes: number;
    webTimeoutMs: number;
  };
  fetch: { allowHosts: readonly string[]; onlyHosts?: readonly string[] };
  commands: Readonly<Record<string, readonly string[]>>;
  introspectAllowlist?: readonly string[];
  databases: Readonly<Record<string, { url: string; allowPrivileged: boolean }>>;
  /** URLs, by name. */
  redis: Readonly<Record<string, string>>;
  github?: { token: string; repo: string; apiUrl?: string };

  reporting: {
    telegram?: {
      botToken: string;
      recipients: string[];
      apiRoot?: string;
      chunkPacingMs: number;
      approvers?: string[];
    };
    slack?: { webhookUrl: string };
    email?: { smtpUrl: string; from: string; to: string[] };
    ntfy?: { url: string; token?: string };
    webhook?: { url: string; headers?: Record<string, string> };
    /** By the channel's name. */
    minSeverity: Record<string, "minor" | "major">;
    /** Minutes after midnight in `timezone`. They may run over midnight. */
    quietHours?: { fromMinute: number; toMinute: number };
    repeatUntilAckMs?: number;
    /** The default of each agent's `report`. */
    report: "changes" | "always";
    /** When the daily digest goes out, in `timezone`. Absent: there is none. */
    digestAt?: { hour: number; minute: number };
  };
  heartbeatUrl?: string;

  maxConcurrentRuns: number;
  planTtlMs: number;
  retentionMs: number;
  /** A Postgres URL. Absent: SQLite in `.watchd/`. */
  store?: string;
  /** This machine's name in a fleet. */
  host?: string;
}
