import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import type { MessageRecord, Tables } from "@watch/store";
import { z } from "zod";
import type { Attempt } from "../../messages/attempt.js";
import type { MessageContext } from "../../messages/context.js";
import { drainOutbox } from "../../messages/drain.js";
import { enqueue, titleOf } from "../../messages/enqueue.js";
import { type Concern, readHeading } from "../../records/alerts/health.js";
import type { Recorded } from "../../records/incidents/record.js";
import { tellIncidents } from "../../records/paging/tell.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { explainIncident, incidentWithNews, recordFindings } from "../record-findings.js";
import { describeFailedLook } from "../results.js";
import type { NoteContext } from "./notes.js";

const MAX_REPORTS_PER_RUN = 5;

/** Above what any channel takes, so that each cuts a long report in its own way. */
const MAX_REPORT_CHARS = 1_000_000;

type Fate = Pick<Attempt, "state" | "status" | "error" | "notes">;

function describeAttempts(attempts: readonly Fate[]): string {
  const notes = attempts.flatMap((attempt) => attempt.notes);
  const errors = attempts.flatMap(({ error }) => error ?? []).join("; ");

  if (attempts.every(({ status }) => status === "failed")) {
    const willRetry = attempts.some(({ state }) => state === "pending");
    const advice = willRetry ? "It is stored and will be retried. Do not send it again." : errors;

    throw new CapabilityError("failed", `the report could not be sent. ${advice}`);
  }

  const outcome = errors
    ? `Report partly delivered (${errors}). Do not resend it.`
    : "Report delivered.";

  return [outcome, ...notes].join("\n");
}

/** For a message that another process sent, or that waits behind others. */
function storedFate({ state, error }: MessageRecord): Fate {
  const status = state === "sent" ? "delivered" : "failed";

  return { state: state as Fate["state"], status, error, notes: [] };
}

/** What the run has found by now goes first. If that opens an incident, the report is its explanation. */
async function queueReport(
  context: MessageContext,
  tables: Tables,
  run: ActiveRun,
  report: string,
): Promise<{ recorded: Recorded; queued: MessageRecord[] }> {
  const recorded = await recordFindings(tables, run, { isFinal: false });
  const explained = report.trim() === "" ? undefined : incidentWithNews(recorded);

  if (explained !== undefined) {
    await explainIncident(tables, run, explained, report);
  }

  const told = await tellIncidents(context, tables, { waitedUntil: Number.POSITIVE_INFINITY });
  const carrier = told.find(
    ({ incidentId, hasExplanation }) => incidentId === explained && hasExplanation,
  );

  if (carrier?.records.length) {
    return { recorded, queued: carrier.records };
  }

  const failed = run.results.failedLooks.map(
    (look): Concern => ({ state: "unable_to_check", text: describeFailedLook(look) }),
  );
  const { words, line } = await readHeading(tables, { also: failed });
  const title = titleOf(context, run.agent.name);
  const message = {
    title: words ? `${title}: ${words}` : title,
    markdown: paragraphs(line, report),
  };

  return { recorded, queued: await enqueue(context, tables, message, run.id) };
}

async function sendNow(
  context: MessageContext,
  { run, source }: NoteContext,
  report: string,
  signal: AbortSignal,
): Promise<string> {
  const { recorded, queued } = await context.store.transaction((tables) =>
    queueReport(context, tables, run, report),
  );

  run.results.recorded = recorded;
  run.results.sentBy.add(source());

  const attempts = await drainOutbox(context, { eager: true, signal });
  const stored = await context.store.outbox.list({
    runIds: queued.flatMap(({ runId }) => runId ?? []),
  });

  return describeAttempts(
    stored
      .filter((record) => queued.some(({ id }) => id === record.id))
      .map(
        (record) => attempts.find(({ messageId }) => messageId === record.id) ?? storedFate(record),
      ),
  );
}

export function createReport(context: MessageContext, notes: NoteContext): Capability {
  const { run, source } = notes;
  const { results, project } = run;

  return defineCapability({
    name: "report",
    description: "Gives the owner your report, in markdown. Call it once.",
    args: z.object({ markdown: z.string().min(1).max(MAX_REPORT_CHARS) }),
    effect: "note",
    handler(args, { signal }) {
      const markdown = project.mask.apply(args.markdown);

      if (results.reports.length >= MAX_REPORTS_PER_RUN) {
        throw new CapabilityError("denied", `a run makes at most ${MAX_REPORTS_PER_RUN} reports`);
      }

      results.reports.push({ source: source(), markdown });

      if (run.question) {
        return "Report noted. It is your answer, and goes out when the run ends.";
      }

      if (context.reporters().length === 0) {
        throw new CapabilityError("failed", "no reporting channel is configured.");
      }

      return run.kind.isUnattended
        ? "Report noted. It goes out when the run ends, if there is news."
        : sendNow(context, notes, markdown, signal);
    },
  });
}
