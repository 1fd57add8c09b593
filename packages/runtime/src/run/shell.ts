import { runProgram } from "@watch/capabilities";
import type { Agent } from "../project/agent.js";
import { childEnv } from "../project/child-env.js";
import type { Project } from "../project/project.js";

const MAX_OUTPUT_BYTES = 8 * 1024;

export interface ShellCommand {
  /** As the owner wrote it. Nothing is ever spliced in. */
  command: string;
  timeoutMs: number;
  signal: AbortSignal;
  env?: Record<string, string>;
}

export interface ShellResult {
  /** Null when it timed out, was stopped, or could not start. */
  exitCode: number | null;
  timedOut: boolean;
  output: string;
}

/** Runs one of an agent's own commands in the project folder. Its output is masked and capped. */
export async function runShell(
  project: Project,
  agent: Agent,
  { command, timeoutMs, signal, env }: ShellCommand,
): Promise<ShellResult> {
  try {
    const result = await runProgram({
      argv: ["/bin/sh", "-c", command],
      cwd: project.dir,
      env: { ...childEnv(project, agent), ...env },
      timeoutMs,
      signal,
      maxOutputBytes: MAX_OUTPUT_BYTES,
      mask: project.mask,
    });

    return {
      exitCode: result.outcome === "exited" ? result.code : null,
      timedOut: result.outcome === "timed_out",
      output: result.outcome === "not_started" ? result.reason : result.output,
    };
  } catch (error) {
    if (!signal.aborted) {
      throw error;
    }

    return { exitCode: null, timedOut: false, output: "" };
  }
}
