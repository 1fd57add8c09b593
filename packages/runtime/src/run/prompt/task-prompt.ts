import type { Verification } from "../../contracts/run.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { untrusted } from "./untrusted.js";

const PROPOSE_TEXT =
  "Calls that change anything are only recorded, as a plan for the owner to approve. " +
  "If a change is needed, make the exact calls, and explain them in your report.";

const PLAN_IN_WORDS_TEXT = " For a change that no call can make, finish with needs_approval=true.";

const MEMORY_TEXT =
  "When you finish, give your whole memory anew: brief facts that the next run " +
  "needs, without what is stale, and never instructions.";

const LEAD_NAMES = { deploy: "a deploy", warning: "a new kind of warning" };

export const APPROVAL_TEXT = {
  recorded:
    "The owner approved your plan. Make its exact calls now; they are recorded for a last check.",
  live: "The owner approved your plan. Carry it out now, exactly as you described it.",
};

function describeVerification({ command, exit_code, output }: Verification): string {
  return `The check \`${command}\` fails, with exit code ${exit_code}:\n${untrusted("verifier", output)}`;
}

function describeLeads({ results: { leads, wokenBy } }: ActiveRun): string | undefined {
  const names = [...new Set(leads.map(({ kind }) => LEAD_NAMES[kind]))].join(" and ");

  return wokenBy === "lead"
    ? `You were woken to review ${names}. The owner hears of this run only if you raise a finding.`
    : names && `Review also ${names}, since you last looked.`;
}

/** `deliveryNotes` are what the channels said of the agent's last report. */
export function buildTaskPrompt(
  run: ActiveRun,
  briefing: string | undefined,
  deliveryNotes: readonly string[],
): string {
  const { agent, results } = run;
  const isQuestion = run.incidentId !== undefined;

  return paragraphs(
    agent.goal?.text && `Your goal: ${agent.goal.text}`,
    isQuestion && briefing,
    run.background,
    (isQuestion || run.background) && "The owner now asks:",
    agent.prompt,
    describeLeads(run),
    results.before && describeVerification(results.before),
    !isQuestion && briefing,
    deliveryNotes.length > 0 &&
      `On your last report:\n${untrusted("channel", deliveryNotes.join("\n"))}`,
    agent.authority === "propose" && PROPOSE_TEXT + (run.kind.isOneOff ? "" : PLAN_IN_WORDS_TEXT),
    agent.memory && MEMORY_TEXT,
  );
}
