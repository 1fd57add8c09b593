import type { Verification } from "../../contracts/run.js";
import type { Agent } from "../../project/agent.js";
import { formatDuration } from "../../project/duration.js";
import type { Project } from "../../project/project.js";
import type { ActiveRun } from "../active-run.js";
import { runShell } from "../shell.js";

/** The shell's own codes. They say that the command is wrong, not that its answer is no. */
const CONFIGURATION_ERRORS: Record<number, string> = {
  126: "cannot be executed (exit 126)",
  127: "names a command that was not found (exit 127)",
};

/** Gives `undefined` for an agent without a verifier. */
export async function runVerifier(
  project: Project,
  agent: Agent,
  signal: AbortSignal,
): Promise<Verification | undefined> {
  if (!agent.verify) {
    return undefined;
  }

  const { command, timeoutMs } = agent.verify;
  const startedAt = performance.now();
  const { exitCode, output, timedOut } = await runShell(project, agent, {
    command,
    timeoutMs,
    signal,
  });

  const noAnswer = timedOut
    ? `timed out after ${formatDuration(timeoutMs)}`
    : "ended without an exit code";
  const problem = exitCode === null ? noAnswer : CONFIGURATION_ERRORS[exitCode];

  return {
    command: project.mask.apply(command),
    passed: exitCode === 0,
    exit_code: exitCode,
    output,
    duration_ms: Math.round(performance.now() - startedAt),
    ...(problem && { error: `The verify command ${problem}.` }),
  };
}

export async function verify(
  run: ActiveRun,
  when: "before" | "after",
): Promise<Verification | undefined> {
  const verification = await runVerifier(run.project, run.agent, run.signal);

  if (verification) {
    run.signal.throwIfAborted();
    run.emit({ type: "verified", when, verification });
  }

  if (verification?.error) {
    run.results.look({ source: "verify", failure: verification.error });
  }

  return verification;
}
