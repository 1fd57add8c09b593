import type { allocate } from "@watch/allocator";
import type { Capability } from "@watch/capabilities";
import type { InjectedModel } from "@watch/engine";
import type { Reporter } from "@watch/reporters";
import type { Store } from "@watch/store";
import type { Clock } from "../util/clock.js";
import type { Listener, WatchEvent } from "./events.js";
import type { Incident, IncidentDetail, IncidentQuery, TimelineEntry } from "./incident.js";
import type { Costs, Finding, ImportResult, MemoryVersion, Portfolio, Status } from "./overview.js";
import type { StartOptions } from "./queue.js";
import type { Outcome, Run, RunQuery, ScriptResult, Verification } from "./run.js";
import type { Signal, SignalHistory, SignalHistoryQuery, SignalQuery } from "./signal.js";

export interface WatchOptions {
  /** The project folder. Default: the current one. */
  dir?: string;
  /** Used by every agent that has a prompt, in place of the model that the files name. */
  model?: InjectedModel;
  /** Added to the built-in ones. One with a built-in's name replaces it. */
  capabilities?: readonly Capability[];
  /** In place of those in the settings. */
  reporters?: readonly Reporter[];
  /** Stays open when the watch closes. */
  store?: Store;
  allocator?: typeof allocate;
  clock?: Clock;
  /** In place of the daily JSON-lines file. */
  audit?: Listener;
  /** Keys of `watchd.yaml` that beat every other source, as flags do. */
  settings?: Record<string, unknown>;
  /** Nobody reads its errors, so the channels hear of a store that cannot be opened or read. */
  unattended?: boolean;
  /** Default: `process.env`. */
  env?: Record<string, string | undefined>;
}

/** Times are epoch milliseconds. */
export interface CheckIn {
  startedAt: number;
  ended?: { at: number; exitCode: number };
}

export interface RunOptions {
  /** Aborting leaves the run `interrupted`, with its spend. */
  signal?: AbortSignal;
}

export interface AskOptions extends RunOptions {
  /** The id of the incident that the question is about. Any change then comes back as a plan. */
  incident?: string | number;
}

export interface McpOptions {
  /** Adds the note functions. Each script is then kept as a run, as those of `lua` are. */
  notes?: boolean;
  /** Aborting ends the serving. */
  signal?: AbortSignal;
}

export interface DecisionOptions {
  /** Who decided, for the record. */
  by?: string;
  /** The digest of the plan that was shown. Any other plan is refused. */
  digest?: string;
}

export interface SnoozeRequest {
  agent: string;
  key: string;
  /** A duration such as `4h`, `forever`, or `off` to end a snooze. */
  duration: string;
  /** Default: every host that has this finding. */
  host?: string;
}

/**
 * A run that fails resolves, with its status. A call that cannot be taken rejects with a
 * `WatchError`. Wherever a run's id is asked for, a unique prefix is enough.
 */
export interface Watch {
  /** Runs an agent now. Default: `health`. */
  run(agent?: string, options?: RunOptions): Promise<Run>;
  ask(task: string, options?: AskOptions): Promise<Run>;
  /** Has the model write a probe-only agent for a wish. The run's `plan` holds it, if it could. */
  addCheck(name: string, wish: string, options?: RunOptions): Promise<Run>;
  /** Runs a script with the read and note functions, and no model. */
  lua(code: string, options?: RunOptions): Promise<ScriptResult>;
  /** Runs only an agent's verifier. */
  check(agent: string, options?: RunOptions): Promise<Verification>;

  /** Gives the run that carried the plan out, or the plan's own run if it was `superseded`. */
  approve(runId: string, options?: DecisionOptions & RunOptions): Promise<Run>;
  /** Why approving a plan would be refused now, or null. It runs nothing, not even the verifier. */
  checkPlan(runId: string): Promise<string | null>;
  reject(runId: string, options?: DecisionOptions): Promise<Run>;
  rate(runId: string, outcome: Outcome, note?: string): Promise<Run>;
  snooze(request: SnoozeRequest): Promise<Finding[]>;
  /** Stops the repeats of an incident. */
  ack(incidentId: string, options?: { by?: string }): Promise<Incident>;
  /** For a duration such as `4h`, `forever` or `off`. It still tells if it becomes major, and its recovery. */
  snoozeIncident(
    incidentId: string,
    duration: string,
    options?: { by?: string },
  ): Promise<Incident>;
  /** Opens a maintenance window for a duration of up to 7 days, or ends it with `off`. */
  quiet(duration: string, options?: { by?: string }): Promise<Pick<Status, "quiet_until">>;
  /** Keeps a maintenance window open while `work` runs, for up to 2 hours. */
  quietDuring<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Records that a job named in `jobs` has started or, with `ended`, how that run ended. */
  checkIn(job: string, checkIn: CheckIn): Promise<void>;
  /** Holds back scheduled runs: of one agent, or of all. */
  pause(agent?: string): Promise<void>;
  resume(agent?: string): Promise<void>;
  /** Stops expecting a silent host: closes its findings and plans, and frees its agents. */
  retireHost(host: string): Promise<void>;

  /** `recentRuns` is how many runs to give for each agent. Default: 1. */
  status(options?: { recentRuns?: number }): Promise<Status>;
  /** Newest first. */
  runs(query?: RunQuery): Promise<Run[]>;
  show(runId: string): Promise<Run>;
  /** A run's events so far, leaving out the first `skip`. */
  timeline(runId: string, skip?: number): Promise<WatchEvent[]>;
  /** Newest first. Without `all`, the open ones. */
  incidents(query?: IncidentQuery): Promise<Incident[]>;
  /** One incident, with its timeline, its evidence and its suspects' patches. */
  incident(incidentId: string): Promise<IncidentDetail>;
  /** Oldest first. */
  deploys(query?: Pick<IncidentQuery, "since">): Promise<TimelineEntry[]>;
  /** Open and snoozed ones, worst first. `all` adds the resolved. */
  findings(query?: { agent?: string; all?: boolean }): Promise<Finding[]>;
  /** Each series as of its latest sample, by name. */
  signals(query?: SignalQuery): Promise<Signal[]>;
  /** A series' points, each with its usual range. Gives nothing if there is no such series. */
  signalHistory(name: string, query?: SignalHistoryQuery): Promise<SignalHistory | undefined>;
  /** Over the last `days`, or over all time. */
  costs(query?: { days?: number }): Promise<Costs>;
  portfolio(): Promise<Portfolio>;
  /** Newest first. */
  memory(agent: string): Promise<MemoryVersion[]>;
  restoreMemory(agent: string, version: number): Promise<void>;

  /** Reads the Go watchd's runs, from a project or its runs folder. Default: this project. */
  importRuns(dir?: string): Promise<ImportResult>;
  /** Serves `run_lua` on this process's stdin and stdout, until the client goes away. */
  serveMcp(options?: McpOptions): Promise<void>;

  /** Gives the function that unsubscribes. */
  on(listener: Listener): () => void;
  /** Starts the scheduler. `stopped` resolves once it has been stopped and has drained. */
  start(options?: StartOptions): Promise<{ stopped: Promise<void> }>;
  /** Runs what is due, delivers, and gives those runs, newest first. */
  runDue(options?: RunOptions): Promise<Run[]>;
  /** Stops this folder's scheduler, in whichever process, and waits. False if none ran. */
  stop(): Promise<boolean>;
  /** Lets runs finish for up to `graceMs` (default 30 s), then interrupts them. */
  close(options?: { graceMs?: number }): Promise<void>;
}
