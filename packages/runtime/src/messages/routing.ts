import type { Message, MessageRef } from "@watch/reporters";
import type { Tables } from "@watch/store";
import type { Severity } from "../contracts/run.js";
import type { StoreContext } from "../state/context.js";
import type { StateKey } from "../state/state-table.js";
import { wallTimeAt } from "../util/calendar.js";
import { DAY_MS, MINUTE_MS } from "../util/clock.js";
import { failingChannels } from "./channel-state.js";
import type { MessageContext } from "./context.js";

/** Where a question was asked, and about which incident. */
export interface QuestionRef extends MessageRef {
  channel: string;
  incident?: string;
}

export interface Outgoing extends Message {
  /** The question that it answers. It goes only there. */
  question?: QuestionRef;
  /** Set when it tells of trouble with Watch itself, or of its end: the alerts that it raises. */
  alerts?: StateKey[];
}

/** A report, a plan or a digest has none. */
function severityOf({ incident, urgent, alerts, exhibit, data }: Outgoing): Severity | undefined {
  const tellsOfFindings = Array.isArray(data?.changes) && data.changes.length > 0 && !exhibit;

  if (urgent || alerts) {
    return "major";
  }

  return incident?.severity ?? (tellsOfFindings ? "minor" : undefined);
}

/** The names of the channels that get a message. */
export async function channelsFor(
  context: MessageContext,
  tables: Tables,
  message: Outgoing,
): Promise<string[]> {
  const { minSeverity } = context.project().settings.reporting;
  const all = context.reporters().map(({ name }) => name);
  const takingAll = all.filter((name) => minSeverity[name] !== "major");
  const severity = severityOf(message);

  if (message.question) {
    return [message.question.channel];
  }

  // What has no severity was asked for, so it must arrive somewhere.
  const chosen = severity === "major" || (!severity && takingAll.length === 0) ? all : takingAll;

  // Reminders would pile up behind the message that cannot be sent.
  const failing = message.incident?.update === "reminder" ? await failingChannels(tables) : [];

  return chosen.filter((name) => !failing.some(({ channel }) => channel === name));
}

export function isInQuietHours({ project, clock }: StoreContext): boolean {
  const { timezone, reporting } = project().settings;

  if (!reporting.quietHours) {
    return false;
  }

  const { fromMinute, toMinute } = reporting.quietHours;
  const minute = (wallTimeAt(clock.now(), timezone) % DAY_MS) / MINUTE_MS;

  return fromMinute < toMinute
    ? minute >= fromMinute && minute < toMinute
    : minute >= fromMinute || minute < toMinute;
}

/** Minor news and scheduled reports wait. What the owner has just asked for does not. */
export async function waitsForMorning(
  context: StoreContext,
  tables: Tables,
  message: Outgoing,
  runId: string | null,
): Promise<boolean> {
  const severity = severityOf(message);

  if (severity === "major" || !isInQuietHours(context)) {
    return false;
  }

  const run = runId === null ? undefined : await tables.runs.get(runId);
  const mendsMajorTrouble = message.exhibit !== undefined && run?.verdict === "needs_attention";

  return run ? run.trigger === "schedule" && !mendsMajorTrouble : severity === "minor";
}
