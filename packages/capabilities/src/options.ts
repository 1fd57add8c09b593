import type { Mask } from "./secrets/mask.js";

export interface Limits {
  globMatches: number;
  searchFiles: number;
  searchMatches: number;
  fileBytes: number;
  fetchBytes: number;
  webTimeoutMs: number;
  introspectTimeoutMs: number;
  sqlTimeoutMs: number;
  sqlRows: number;
  sqlBytes: number;
}

export interface FetchOptions {
  /** Private hosts that the owner opens on purpose: `host` or `host:port`. */
  allowHosts?: readonly string[];
  /** When given, every other host is closed. `*` stands for all. */
  onlyHosts?: readonly string[];
  /** Without `onlyHosts`, asked at each request: the only hosts that are open once private data is held. */
  namedHosts?(): readonly string[] | undefined;
  /** Replaces DNS: gives every address of a host name. */
  resolve?(hostname: string): Promise<string[]>;
}

export interface DatabaseOptions {
  url: string;
  /** Accepts an account that can read server files or run programs. */
  allowPrivileged?: boolean;
}

export interface GitHubOptions {
  token: string;
  /** `owner/name`. */
  repo: string;
  apiUrl?: string;
  /** Told of each pull request that `open_pr` makes. */
  onOpened?(pullRequest: { number: number; url: string }): void;
}

/** Where `logs(…, {since="last_run"})` starts, and where the next run should. */
export interface LogCursorOptions {
  /** What `onAdvance` last gave in the previous run. Absent on a first run. */
  previous?: string;
  /** Gets the whole cursor so far, after each call that moved it. */
  onAdvance(cursor: string): void;
}

/** One set of capabilities serves one run. Paths are absolute. */
export interface CapabilityOptions {
  /** The application. Without it there is no file, log, git, introspection or `exec` function. */
  readRoot?: string;
  /** Further folders, read by absolute path. */
  extraRoots?: readonly string[];
  /** The only place where `write_file` writes. It is readable too, even inside a hidden path. */
  storageDir?: string;
  /** Files and folders that no read shows and no change touches, in git history too. */
  hiddenPaths?: readonly string[];
  /** Files and folders that `edit_file` and `open_pr` never touch. */
  protectedPaths?: readonly string[];
  /** Default: well-known secret shapes only. */
  mask?: Mask;
  limits?: Partial<Limits>;
  /** The whole environment of `exec`, `introspect` and git. Default: `PATH` alone. */
  env?: Readonly<Record<string, string>>;
  /** The application's variables. Of these, `introspect` passes on only selectors such as `RAILS_ENV`. */
  appEnv?: Readonly<Record<string, string>>;
  logCursor?: LogCursorOptions;
  /** The logs that the owner named: globs, and the `journal:UNIT` and `docker:NAME` that may be read. */
  logSources?: readonly string[];
  /** Whether each email address in a log gives way to a stand-in. Default: true. */
  maskEmails?: boolean;
  fetch?: FetchOptions;
  /** Further names for `introspect`, each a fixed argument list. */
  commands?: Readonly<Record<string, readonly string[]>>;
  introspectAllowlist?: readonly string[];
  databases?: Readonly<Record<string, DatabaseOptions>>;
  /** By name, the URL of each server that `redis` reads. */
  redis?: Readonly<Record<string, string>>;
  github?: GitHubOptions;
  /** Epoch milliseconds. */
  now?(): number;
}

/** The options with their defaults filled in, as each capability receives them. */
export interface Surroundings extends CapabilityOptions {
  mask: Mask;
  limits: Limits;
  env: Readonly<Record<string, string>>;
  now(): number;
}
