import type { Check, CheckSettings } from "@watch/checks";
import type { Provider } from "@watch/engine";
import type { Authority } from "../contracts/overview.js";

export interface Goal {
  name: string;
  weight: number;
  dailyBudgetUsd?: number;
  authority: Authority;
  text: string;
  /** Changes when the file's meaning does, not its line endings. */
  hash: string;
}

/** `text` is as the owner wrote it. */
export type Schedule =
  | { kind: "interval"; text: string; intervalMs: number }
  | { kind: "cron"; text: string; expression: string; timezone: string };

export type Probe = ScriptProbe | BuiltInProbe;

export interface BuiltInProbe {
  checks: readonly Check[];
  /** What the agent's `probe_args` set. */
  settings?: Partial<CheckSettings>;
}

export interface ScriptProbe {
  /** Absolute. */
  path: string;
  code: string;
  /** It ships with Watch, so a change to its code is no change to the agent. */
  isBundled?: boolean;
  /** The agent's `probe_args`: the `args` table inside the probe. */
  args: Record<string, unknown>;
}

/** One entry of an `mcpServers` object, with its variables filled in. */
export type McpServer = (
  | { command: string; args?: string[]; env?: Record<string, string> }
  | { url: string; headers?: Record<string, string> }
) & { readOnlyTools?: string[] };

export interface Agent {
  name: string;
  /** Absolute. */
  path: string;
  /** Empty for an agent that is only a probe. */
  prompt: string;
  /** Covers the settings, prompt, probe and MCP file, but not their line endings. */
  hash: string;
  goal?: Goal;
  /** The goal's, or `act` without one, lowered by `gate`. */
  authority: Authority;
  /** Absent for a manual agent. */
  schedule?: Schedule;
  provider?: Provider;
  model?: string;
  budgetUsd?: number;
  critical: boolean;
  memory: boolean;
  notify?: string;
  verify?: { command: string; timeoutMs: number };
  probe?: Probe;
  /** The agent's own value, else the project's. */
  maxTurns: number;
  timeoutMs: number;
  maxQuietMs: number;
  remindMs: number;
  /** Absent unless the owner set it. */
  resolveAfterMs?: number;
  /** `always` sends a scheduled run's report even when nothing changed. */
  report: "changes" | "always";
  /** Names of read and act functions, which may include `default`. */
  tools: readonly string[];
  /** The capitalised names in `tools`: Claude Code's own, such as `Bash(git log:*)`. */
  claudeTools: readonly string[];
  /** When set, its scripts reach no other host. */
  onlyHosts?: readonly string[];
  permissionMode?: string;
  mcpServers: Readonly<Record<string, McpServer>>;
  /** Names of the variables that its child processes get. */
  env: readonly string[];
  /** A host's name, `all` or `any`. Absent: the host that schedules it. */
  host?: string;
}
