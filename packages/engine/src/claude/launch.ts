import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Assignment } from "../engine.js";
import { serveToolsOnLoopback } from "../mcp/serve-loopback.js";
import type { ModelChoice } from "../providers.js";
import { ABORTED, type Stop } from "../stops.js";
import { messageOf, oneLine, paragraphs, shorten } from "../text.js";
import type { ToolSession } from "../tool-session.js";
import { prepareArguments } from "./command-line.js";
import { environmentOf } from "./environment.js";
import type { ClaudeOutput } from "./output.js";
import { type Exit, runClaude } from "./process.js";
import { stopOf } from "./result.js";

const MAX_STDERR_CHARS = 400;

const NOT_INSTALLED =
  "The `claude` command is not on PATH. Install it with `npm install -g @anthropic-ai/claude-code` " +
  "and log in, or name another provider and model.";

/** Runs `claude -p` once, with the tools served to it, and reads what it prints into `output`. */
export async function launch(
  choice: ModelChoice,
  assignment: Assignment,
  {
    budgetNanoUsd,
    output,
    session,
  }: { budgetNanoUsd: number; output: ClaudeOutput; session: ToolSession },
): Promise<Stop> {
  const { signal } = session;

  function onLine(line: string): void {
    output.read(line, signal.aborted);

    if (output.lacksTools) {
      session.stop();
    }
  }

  const { cwd } = assignment.claude;
  const endpoint = await serveToolsOnLoopback(session.tools);
  let dir: string | undefined;
  let stop: Stop;

  try {
    dir = await mkdtemp(join(tmpdir(), "watchd-claude-"));

    const { model } = choice;
    const args = await prepareArguments({ model, assignment, budgetNanoUsd, endpoint, dir });
    const env = environmentOf(choice, assignment);
    const input = inputOf(assignment.prompt);
    const exit = await runClaude({ args, cwd, env, input, signal, onLine });

    stop = stopAfter(exit, output, assignment);
  } catch (error) {
    stop = notStarted(error as NodeJS.ErrnoException, cwd);
  } finally {
    await endpoint.close();

    if (dir) {
      await rm(dir, { recursive: true, force: true });
    }
  }

  session.throwIfHostFailed();

  return stop;
}

/** `claude` would take a task such as "/var is full" for a command of its own. */
function inputOf(prompt: string): string {
  return paragraphs(!/^\s*[^\s/!]/.test(prompt) && "Carry out your task.", prompt);
}

function stopAfter(exit: Exit, output: ClaudeOutput, { signal, mask, tools }: Assignment): Stop {
  if (signal.aborted) {
    return ABORTED;
  }

  if (output.lacksTools) {
    const names = tools.map(({ name }) => name).join(", ");

    return {
      ending: "failed",
      error: `claude could not connect to ${names} on 127.0.0.1, so it could not have seen anything.`,
    };
  }

  if (output.result) {
    return stopOf(output.result);
  }

  const detail = shorten(oneLine(mask.apply(exit.stderr)), MAX_STDERR_CHARS) || "it said nothing";

  return {
    ending: output.hasStarted ? "unavailable" : "failed",
    error: `claude ended (${exit.status}) without a result: ${detail.replace(/\.$/, "")}.`,
  };
}

/** A missing folder gives the same error code as a missing command. */
function notStarted(error: NodeJS.ErrnoException, cwd: string): Stop {
  if (!existsSync(cwd)) {
    return { ending: "failed", error: `claude cannot start in ${cwd}, which does not exist.` };
  }

  const isMissing = error.code === "ENOENT" && error.syscall === "spawn claude";

  return {
    ending: "failed",
    error: isMissing ? NOT_INSTALLED : `claude cannot start: ${messageOf(error)}.`,
  };
}
