import { approve } from "../commands/approve.js";
import { rateByOwner } from "../commands/rate.js";
import { snooze } from "../commands/snooze.js";
import type { Outcome, Run } from "../contracts/run.js";
import { messageOf } from "../contracts/watch-error.js";
import { type Action, type IncidentAction, readPress, type Subject } from "../messages/buttons.js";
import { showRun } from "../queries/history.js";
import { announce } from "../records/alerts/notices.js";
import { reject } from "../records/plans/decide.js";
import type { Runtime } from "../run/runtime.js";
import { findRun } from "../state/find-run.js";
import { SECOND_MS, sleep } from "../util/clock.js";
import { plural } from "../util/text.js";
import { acknowledge, snoozeForADay } from "./incident-actions.js";

/** A chat app gives up on a press that is not answered soon. */
const ANSWER_WITHIN_MS = 4 * SECOND_MS;

const UNKNOWN_BUTTON = "This button is too old to use, so nothing was done.";

interface Press {
  runtime: Runtime;
  subject: Subject;
  by: string;
  /** For work that outlasts the answer. */
  keep(work: Promise<unknown>): void;
}

function describeApproval({ status, error, host, trigger }: Run): string {
  if (trigger === "approval") {
    return status === "success"
      ? "Approved, and carried out."
      : `Approved. The run ended as ${status}. ${error ?? ""}`;
  }

  return status === "superseded"
    ? "Nothing ran: the verify command passes now, so the plan is superseded."
    : `Approved. It waits for ${host} to run it.`;
}

async function pressApprove({ runtime, subject, by, keep }: Press): Promise<string> {
  const { runId, digest = "" } = subject;
  const answered = new AbortController();

  const outcome = approve(runtime, runId, { by, digest }).then(
    async (id) => ({
      hasRun: id !== runId,
      text: describeApproval(await showRun(runtime.store, id)),
    }),
    (error) => ({ hasRun: false, text: runtime.project().mask.apply(messageOf(error)) }),
  );

  const prompt = await Promise.race([outcome, sleep(ANSWER_WITHIN_MS, answered.signal)]);

  answered.abort();

  if (prompt) {
    return prompt.text;
  }

  // A run sends its own message. Any other ending has to be told here.
  keep(
    outcome.then(async ({ hasRun, text }) => {
      if (!hasRun) {
        await announce(runtime, async (notices) => notices.warn(text));
      }
    }),
  );

  return "Working on it. The result will follow.";
}

async function pressReject({ runtime, subject, by }: Press): Promise<string> {
  await reject(runtime, subject.runId, { by, digest: subject.digest });

  return "Rejected. Nothing ran.";
}

async function pressRate({ runtime, subject }: Press, outcome: Outcome): Promise<string> {
  const { rating } = await findRun(runtime.store, subject.runId);

  if (rating === outcome) {
    return `It was already rated ${outcome}.`;
  }

  await rateByOwner(runtime, subject.runId, outcome);

  return rating ? `Rated ${outcome}, in place of ${rating}.` : `Rated ${outcome}.`;
}

async function pressSnooze(
  { runtime, subject }: Press,
  duration: "1d" | "forever",
): Promise<string> {
  const { agent, host, findingKeys } = subject;
  const states = duration === "forever" ? undefined : ["open"];
  const records = await runtime.store.findings.list({ agent, host, states });
  const keys = records.map(({ key }) => key).filter((key) => findingKeys.includes(key));

  for (const key of keys) {
    await snooze(runtime, { agent, host, key, duration });
  }

  if (keys.length === 0) {
    return "Nothing was changed: it is already resolved or snoozed.";
  }

  return duration === "forever"
    ? "Muted for good. `watchd snooze` can undo that."
    : `Snoozed ${plural(keys.length, "finding")} for a day.`;
}

const HANDLERS: Record<Action, (press: Press) => Promise<string>> = {
  approve: pressApprove,
  reject: pressReject,
  useful: (press) => pressRate(press, "useful"),
  neutral: (press) => pressRate(press, "neutral"),
  harmful: (press) => pressRate(press, "harmful"),
  snooze: (press) => pressSnooze(press, "1d"),
  mute: (press) => pressSnooze(press, "forever"),
};

const INCIDENT_HANDLERS: Record<
  IncidentAction,
  (runtime: Runtime, id: string, by: string) => Promise<string>
> = {
  ack: acknowledge,
  snooze_incident: snoozeForADay,
};

/** Gives what really happened, for the one who pressed. */
export async function answerPress(data: string, press: Omit<Press, "subject">): Promise<string> {
  const { runtime, by } = press;
  const [name = "", id = ""] = data.split(":");

  try {
    if (Object.hasOwn(INCIDENT_HANDLERS, name)) {
      return await INCIDENT_HANDLERS[name as IncidentAction](runtime, id, by);
    }

    const { action, subject } = await readPress(runtime.store, data);

    return subject && Object.hasOwn(HANDLERS, action)
      ? await HANDLERS[action as Action]({ ...press, subject })
      : UNKNOWN_BUTTON;
  } catch (error) {
    return runtime.project().mask.apply(messageOf(error));
  }
}
