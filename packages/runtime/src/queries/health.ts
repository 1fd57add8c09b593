import type { Health, Status } from "../contracts/overview.js";
import { type Concern, healthOf, readConcerns } from "../records/alerts/health.js";
import { isStanding, loadUnresolvedFindings } from "../records/findings/finding.js";
import type { StoreContext } from "../state/context.js";
import { timeInWords } from "../util/calendar.js";
import { MINUTE_MS } from "../util/clock.js";
import { plural } from "../util/text.js";

/** Cron may start `watchd up --once` this much after a look is due. */
const OVERDUE_MS = 15 * MINUTE_MS;

type Facts = Omit<Status, "health">;

/** Why silence would not mean that all is well. */
async function reasonNotWatching(
  { store }: StoreContext,
  { agents, scheduler, now }: Facts,
): Promise<string | undefined> {
  const scheduled = agents.filter(({ schedule }) => schedule !== null);
  const active = scheduled.filter(({ paused }) => !paused);
  const runs = await store.runs.list({ exceptStatuses: ["running", "interrupted"], limit: 1 });

  if (scheduled.length > 0 && active.length === 0) {
    return "every agent is paused";
  }

  if (runs.length === 0) {
    return "no run has ended yet";
  }

  if (scheduled.length === 0 && runs[0]?.trigger === "schedule") {
    return "no agent has a schedule any more";
  }

  const isOverdue = active.some(
    ({ next_due_at: dueAt }) =>
      !scheduler.last_tick_at || Date.parse(now) - Date.parse(dueAt ?? now) > OVERDUE_MS,
  );

  return {
    running: undefined,
    stalled: "the scheduler has stalled",
    stopped: isOverdue ? "no scheduler runs" : undefined,
  }[scheduler.state];
}

/** Trouble of which there may be no alert yet: a scheduler makes those, and not in a quiet window. */
async function unannounced(
  { store }: StoreContext,
  { agents, problems, undelivered, is_cut_off }: Facts,
): Promise<string[]> {
  const failed: string[] = [];

  for (const { name } of agents.filter(({ schedule, paused }) => schedule && !paused)) {
    const [last] = await store.runs.list({
      agent: name,
      exceptStatuses: ["running", "interrupted"],
      limit: 1,
    });

    if (last?.status === "error" || last?.verdict === "unable_to_check") {
      failed.push(`the last run of ${name} could not look at everything`);
    }
  }

  return [
    ...problems.map(({ file }) => `${file} does not load`),
    ...failed,
    ...(is_cut_off || undelivered.some(({ state, error }) => state === "pending" && error)
      ? ["messages are not getting through"]
      : []),
  ];
}

/** A snooze stops the pages, and mends nothing. */
async function exceptSnoozed({ store }: StoreContext, text: string): Promise<string> {
  const { length } = (await loadUnresolvedFindings(store)).filter(isStanding);

  return length > 0 ? `${text}, apart from ${plural(length, "snoozed finding")}` : text;
}

/** The one headline: of `status`, the dashboard, the digest and the chat. */
export async function readHealth(context: StoreContext, facts: Facts): Promise<Health> {
  const concerns: Concern[] = await readConcerns(context.store);
  const hasAlert = concerns.some(({ state }) => state === "unable_to_check");
  const [trouble] = hasAlert ? [] : await unannounced(context, facts);
  const reason = await reasonNotWatching(context, facts);

  const { state, text: words } = healthOf([
    ...concerns,
    ...(trouble ? [{ state: "unable_to_check", text: trouble } as const] : []),
    ...(reason ? [{ state: "not_watching", text: reason } as const] : []),
  ]);

  const text = state === "all_clear" ? await exceptSnoozed(context, words) : words;
  const until =
    facts.quiet_until &&
    timeInWords(Date.parse(facts.quiet_until), Date.parse(facts.now), facts.timezone);

  return { state, text: until ? `${text}. Quiet until ${until}` : text };
}
