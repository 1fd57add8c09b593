import type { RunRecord } from "@watch/store";
import type { MessageContext } from "../messages/context.js";
import type { Agent } from "../project/agent.js";
import { SECOND_MS } from "../util/clock.js";
import { paragraphs, shorten } from "../util/text.js";
import { runShell } from "./shell.js";

const OCCASIONS = new Set(["pending", "error", "incomplete", "harmful"]);
const TIMEOUT_MS = 30 * SECOND_MS;
const MAX_RESULT_CHARS = 8000;

/** Runs the agent's `notify` command if the occasion calls for it. Text goes in by environment only. */
export async function notify(
  context: MessageContext,
  agent: Agent,
  run: RunRecord,
  occasion: string,
): Promise<void> {
  if (!agent.notify || !OCCASIONS.has(occasion)) {
    return;
  }

  const result = shorten(paragraphs(run.error, run.result), MAX_RESULT_CHARS);

  const { exitCode, output } = await runShell(context.project(), agent, {
    command: agent.notify,
    timeoutMs: TIMEOUT_MS,
    signal: context.closed,
    env: {
      WATCHD_AGENT: run.agent,
      WATCHD_RUN_ID: run.id,
      WATCHD_STATUS: occasion,
      WATCHD_RESULT: result.replaceAll("\0", ""),
    },
  });

  if (exitCode !== 0) {
    const ending = exitCode === null ? "did not finish" : `exited with ${exitCode}`;

    context.emit({ type: "notice", text: `The notify command ${ending}. ${output}`.trim() }, run);
  }
}
