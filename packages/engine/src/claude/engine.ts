import { NO_USAGE } from "../cost.js";
import type { Assignment, Thought } from "../engine.js";
import { toNanoUsd } from "../money.js";
import type { ModelChoice } from "../providers.js";
import { ABORTED, LAST_STEP_NOTICE, outOfSteps, type Stop } from "../stops.js";
import { ToolSession } from "../tool-session.js";
import { BuiltInCalls } from "./built-in-calls.js";
import { launch } from "./launch.js";
import { ClaudeOutput } from "./output.js";
import { costNanoUsdOf, usageOf } from "./result.js";

const NO_MONEY: Stop = { ending: "out_of_budget", error: "Out of budget: nothing is left." };
const NO_STEPS = { text: "Error: no steps are left, so the call was not run.", isError: true };

/** Thinks with `claude -p`, after `turnsTaken` by other models. */
export async function thinkWithClaude(
  choice: ModelChoice,
  assignment: Assignment,
  turnsTaken: number,
): Promise<Thought> {
  const turnsLeft = assignment.maxTurns - turnsTaken;
  const work = await invoke(choice, { ...assignment, maxTurns: Math.max(1, turnsLeft - 1) });

  if (work.ending !== "out_of_steps") {
    return work;
  }

  const report =
    turnsLeft > 1 && work.conversation && (await invoke(choice, sumUp(assignment, work)));

  if (!report) {
    return { ...work, ...outOfSteps(assignment.maxTurns) };
  }

  return {
    ...(report.ending === "finished" ? report : work),
    ...(report.ending === "aborted" ? ABORTED : outOfSteps(assignment.maxTurns)),
    turns: work.turns + report.turns,
  };
}

/** `claude` stops dead at its limit, so the step kept for a partial report is a run of its own. */
function sumUp(assignment: Assignment, work: Thought): Assignment {
  return {
    ...assignment,
    resume: work.conversation,
    prompt: LAST_STEP_NOTICE,
    maxTurns: 1,
    tools: assignment.tools.map((tool) => ({ ...tool, run: async () => NO_STEPS })),
    claude: { ...assignment.claude, tools: [] },
  };
}

/** Its requests cannot be seen one by one, so a run of `claude` is booked at all that remains. */
async function invoke(choice: ModelChoice, assignment: Assignment): Promise<Thought> {
  const { meter, resume, signal, emit } = assignment;
  const budgetNanoUsd = meter.remainingNanoUsd();

  if (signal.aborted || budgetNanoUsd <= 0) {
    return { ...(signal.aborted ? ABORTED : NO_MONEY), text: "", model: choice.model, turns: 0 };
  }

  const booking = await meter.open(choice.model, budgetNanoUsd);
  const output = new ClaudeOutput(emit, new BuiltInCalls(assignment));
  const session = new ToolSession(assignment.tools, signal);
  const stop = await launch(choice, assignment, { budgetNanoUsd, output, session });

  const { result } = output;
  const earlierNanoUsd = resume?.engine === "claude-code" ? resume.costSoFarNanoUsd : 0;
  const reportedNanoUsd = result ? costNanoUsdOf(result, earlierNanoUsd) : 0;
  const costNanoUsd = isWhole(output, stop)
    ? reportedNanoUsd
    : Math.max(reportedNanoUsd, budgetNanoUsd);

  await booking.close(costNanoUsd, result ? usageOf(result, resume !== undefined) : NO_USAGE);

  return {
    ...conclude(stop, session.answer, output, assignment),
    model: output.model ?? choice.model,
    turns: output.turns,
    conversation: result?.session_id
      ? {
          engine: "claude-code",
          sessionId: result.session_id,
          costSoFarNanoUsd: toNanoUsd(result.total_cost_usd),
        }
      : undefined,
  };
}

/** A call that ended the loop stands, even if `claude` then met a limit. */
function conclude(
  stop: Stop,
  toolsAnswer: string | undefined,
  { result, text }: ClaudeOutput,
  { needsAnswer }: Assignment,
): Stop & { text: string } {
  if (toolsAnswer !== undefined && stop.ending !== "aborted") {
    return { ending: "finished", text: toolsAnswer };
  }

  if (stop.ending !== "finished") {
    return { ...stop, text };
  }

  return result?.result.trim() || !needsAnswer()
    ? { ...stop, text: result?.result ?? "" }
    : { ending: "failed", error: "claude ended without an answer.", text };
}

/** Whether the reported cost covers every request. A crash reports none, or zero. */
function isWhole(output: ClaudeOutput, { ending }: Stop): boolean {
  const { result, hasStarted, awaitsModel, turns } = output;

  if (!result) {
    return !hasStarted;
  }

  if (ending === "aborted" && awaitsModel) {
    return false;
  }

  return !(result.is_error && result.total_cost_usd === 0 && turns > 0);
}
