import { enqueue, titleOf } from "../../messages/enqueue.js";
import type { QuestionRef } from "../../messages/routing.js";
import { readHeading } from "../../records/alerts/health.js";
import { describeEffect, exhibitOf } from "../../records/plans/plan.js";
import { inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { createButtons } from "./buttons.js";
import type { Settlement } from "./message.js";

const NO_ANSWER = "The model gave no answer. Ask again in other words.";

/** Replies to the question behind a run, however the run ended. */
export async function answerQuestion(
  run: ActiveRun,
  question: QuestionRef,
  settlement: Settlement,
): Promise<void> {
  const { record, plan, notices } = settlement;
  const { context, tables } = notices;

  // The incident that is asked about needs no second mention.
  const { line } = await readHeading(tables, { except: run.incidentId });
  const title = titleOf(context, run.incidentId ? `About incident ${run.incidentId}` : "Answer");

  const body = paragraphs(
    record.error && `⚠️ ${inlineText(record.error)}`,
    plan && `${describeEffect(plan)} From a terminal: \`watchd approve ${run.id}\``,
    record.result,
  );

  const message = {
    title: plan ? `${title}: a plan waits for approval` : title,
    markdown: paragraphs(line, body || NO_ANSWER),
    exhibit: plan && exhibitOf(plan),
    buttons: await createButtons(tables, run, settlement),
    question,
  };

  await enqueue(context, tables, message, run.id);
  await notices.send();
}
