import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { titleOf } from "../alerts/notices.js";
import type { Attempt } from "../outbox/attempt.js";
import { drainOutbox } from "../outbox/drain.js";
import { enqueue } from "../outbox/enqueue.js";
import type { ActiveRun } from "../run/active-run.js";

const MAX_REPORTS_PER_RUN = 5;

/** Above what any channel takes, so that each cuts a long report in its own way. */
const MAX_REPORT_CHARS = 1_000_000;

function describeAttempts(attempts: readonly Attempt[]): string {
  const notes = attempts.flatMap((attempt) => attempt.notes);
  const errors = attempts.flatMap(({ error }) => error ?? []).join("; ");

  if (attempts.every(({ status }) => status === "failed")) {
    const willRetry = attempts.length === 0 || attempts.some(({ state }) => state === "pending");
    const advice = willRetry ? "It is stored and will be retried. Do not send it again." : errors;

    throw new CapabilityError("failed", `the report could not be sent. ${advice}`);
  }

  const outcome = errors
    ? `Report partly delivered (${errors}). Do not resend it.`
    : "Report delivered.";

  return [outcome, ...notes].join("\n");
}

async function sendNow(run: ActiveRun, markdown: string, signal: AbortSignal): Promise<string> {
  const { runtime } = run;
  const message = { title: titleOf(runtime, run.agent.name), markdown };
  const stored = await runtime.store.transaction((tables) =>
    enqueue(runtime, tables, message, run.id),
  );

  run.notebook.hasSentReport = true;

  const attempts = await drainOutbox(runtime, { eager: true, signal });

  return describeAttempts(
    attempts.filter(({ messageId }) => stored.some(({ id }) => id === messageId)),
  );
}

export function createReport(run: ActiveRun): Capability {
  const { notebook, project, runtime } = run;

  return defineCapability({
    name: "report",
    description: "Gives the owner your report, in markdown. Call it once.",
    args: z.object({ markdown: z.string().min(1).max(MAX_REPORT_CHARS) }),
    effect: "note",
    handler(args, { signal }) {
      const markdown = project.mask.apply(args.markdown);

      if (notebook.reports.length >= MAX_REPORTS_PER_RUN) {
        throw new CapabilityError("denied", `a run makes at most ${MAX_REPORTS_PER_RUN} reports`);
      }

      notebook.reports.push(markdown);

      if (runtime.reporters().length === 0) {
        throw new CapabilityError("failed", "no reporting channel is configured.");
      }

      return run.trigger === "schedule"
        ? "Report noted. It goes out when the run ends, if there is news."
        : sendNow(run, markdown, signal);
    },
  });
}
