export interface UrlTarget {
  url: string;
  /** The status to expect. Default: any from 200 to 299. */
  status?: number;
  /** Text that the body must hold. */
  contains?: string;
  /** A slower answer is a minor finding. */
  slowMs?: number;
  /** Fewer days left on the certificate is a finding. */
  certificateDays?: number;
}

export interface JobRun {
  /** Epoch milliseconds. */
  startedAt: number;
  durationMs: number;
  exitCode: number;
}

export interface JobTarget {
  name: string;
  /** As the owner wrote it: `1h`, or a cron expression. */
  schedule: string;
  /** When the first check-in after `at` is due. Both are epoch milliseconds. */
  dueAfter(at: number): number;
  /** The latest that ended, oldest first. */
  runs: readonly JobRun[];
  /** When a run that has not ended began. */
  runningSince?: number;
}

/** What the owner asked to have watched, and where the thresholds lie. It holds no secret. */
export interface CheckSettings {
  /** Globs, `journal:UNIT` and `docker:NAME`. When empty, logs are sought in the usual places. */
  logs: readonly string[] | "off";
  /** The application's folder, with links followed. It changes when a release link moves. */
  appFolder?: string;
  extraRoots: readonly string[];
  urls: readonly UrlTarget[];
  /** Each name that the `sql` capability takes, with its engine. */
  databases: Readonly<Record<string, "postgres" | "mysql" | "sqlite">>;
  /** The names of the Redis servers. */
  redis: readonly string[];
  jobs: readonly JobTarget[];
  /** When given, `introspect` runs only these, so any other is not missed. */
  allowedCommands?: readonly string[];
  /** For the times in titles. */
  timezone: string;
  diskPercent: number;
  memoryPercent: number;
  loadPerCore: number;
  /** Repeats of one error, in one look, that make it major. */
  errorBurst: number;
  /** Log entries that hold one of these texts are left out. */
  ignore: readonly string[];
}

export const DEFAULT_SETTINGS: CheckSettings = {
  logs: [],
  extraRoots: [],
  urls: [],
  databases: {},
  redis: [],
  jobs: [],
  timezone: "UTC",
  diskPercent: 90,
  memoryPercent: 92,
  loadPerCore: 3,
  errorBurst: 10,
  ignore: [],
};
