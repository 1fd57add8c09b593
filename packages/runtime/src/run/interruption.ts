import type { RunRecord, Tables } from "@watch/store";
import type { MessageContext } from "../messages/context.js";
import { enqueue, titleOf } from "../messages/enqueue.js";
import type { QuestionRef } from "../messages/routing.js";
import type { Notices } from "../records/alerts/notices.js";
import { describeProgress, loadPlan } from "../records/plans/plan.js";
import { detailsOf } from "../state/run-record.js";

export async function tellNoAnswer(
  context: MessageContext,
  tables: Tables,
  question: QuestionRef,
): Promise<void> {
  await enqueue(context, tables, {
    title: titleOf(context, "No answer"),
    markdown: "Watch was stopped while it worked on this. Nothing was changed. Please ask again.",
    question,
  });
}

/** Tells the owner what a run that was cut off may have changed, and gives that for its record. */
export async function reportInterruption(notices: Notices, run: RunRecord): Promise<string> {
  const { approves, question, actions = [] } = detailsOf(run);
  const plan = approves ? await loadPlan(notices.tables, approves) : undefined;

  if (question) {
    await tellNoAnswer(notices.context, notices.tables, question);
  }

  if (plan) {
    const progress = describeProgress(plan.calls);

    notices.warn(`The approved plan ${plan.runId} was interrupted. ${progress}`);

    return progress;
  }

  if (actions.length === 0) {
    return "";
  }

  const begun = `It had begun to act, with ${actions.join("; ")}.`;

  notices.warn(`The run ${run.id} was interrupted. ${begun}`);

  return begun;
}
