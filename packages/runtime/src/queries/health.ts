import type { Health, Status } from "../contracts/overview.js";
import { type Concern, healthOf, readConcerns } from "../records/alerts/health.js";
import type { StoreContext } from "../state/context.js";
import { timeInWords } from "../util/calendar.js";
import { MINUTE_MS } from "../util/clock.js";

/** Cron may start `watchd up --once` this much after a look is due. */
const OVERDUE_MS = 15 * MINUTE_MS;

/** The newest run may still be under way, and so may another before it. */
const RUNS_TO_SEARCH = 5;

type Facts = Pick<Status, "agents" | "scheduler" | "problems" | "quiet_until">;

/** Why silence would not mean that all is well. */
async function reasonNotWatching(
  { store, clock }: StoreContext,
  { agents, scheduler }: Facts,
): Promise<string | undefined> {
  const scheduled = agents.filter(({ schedule }) => schedule !== null);
  const active = scheduled.filter(({ paused }) => !paused);
  const runs = await store.runs.list({ limit: RUNS_TO_SEARCH + agents.length });

  if (scheduled.length > 0 && active.length === 0) {
    return "every agent is paused";
  }

  if (!runs.some(({ status }) => status !== "running" && status !== "interrupted")) {
    return "no run has ended yet";
  }

  if (scheduler.state === "stalled") {
    return "the scheduler has stalled";
  }

  const isOverdue = active.some(
    ({ next_due_at }) => next_due_at && clock.now() - Date.parse(next_due_at) > OVERDUE_MS,
  );

  return isOverdue && scheduler.state === "stopped"
    ? "looks are overdue, and no scheduler runs. Start `watchd up`"
    : undefined;
}

/** The one headline: of `status`, the dashboard, the digest and the chat. */
export async function readHealth(context: StoreContext, facts: Facts): Promise<Health> {
  const { store, clock, project } = context;
  const concerns = await readConcerns(store);
  const reason = await reasonNotWatching(context, facts);

  // A scheduler makes an alert of a broken file. Without one, only this does.
  const broken = facts.problems
    .filter(({ message }) => !concerns.some(({ text }) => text.includes(message)))
    .map(({ file }): Concern => ({ state: "unable_to_check", text: `${file} does not load` }));

  const { state, text } = healthOf([
    ...concerns,
    ...broken,
    ...(reason ? [{ state: "not_watching" as const, text: reason }] : []),
  ]);
  const until =
    facts.quiet_until &&
    timeInWords(Date.parse(facts.quiet_until), clock.now(), project().settings.timezone);

  return { state, text: until ? `${text}. Quiet until ${until}` : text };
}
