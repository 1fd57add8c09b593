import type { LoginCounts } from "@watch/logs";
import { z } from "zod";
import { type CheckContext, defineCheck, type Look, type Sources } from "../check.js";
import { readHistory, readLogs } from "../logs/read-logs.js";
import type { Sighting } from "../sighting.js";
import { BUCKET_MS, DAY_MS, HOUR_MS } from "../time.js";
import { clockTime } from "../wording.js";
import { READ_TIMEOUT_MS } from "./feed.js";

const MANY_FAILURES = 20;
const FAILURES_BEFORE_SUCCESS = 10;
const MAX_CLIENTS = 200;
const MAX_RAISED = 3;
const OTHER_CLIENTS = "(other)";

/** A client that pauses for this long starts again from nothing, unless it was guessing. */
const PAUSE_MS = 3 * BUCKET_MS;
const GUESSER_MEMORY_MS = 6 * HOUR_MS;

/** With this many guessers in a week, SSH is open to the world and only a success is news. */
const HABITUAL_SSH_GUESSERS = 3;

const clientSchema = z.object({
  since: z.number(),
  lastAt: z.number(),
  failed: z.number(),
  succeeded: z.number(),
  enteredAt: z.number().optional(),
  user: z.string().optional(),
  via: z.enum(["ssh", "web"]),
});

const stateSchema = z.object({
  clients: z.record(z.string(), clientSchema),
  /** When the latest few SSH guessers showed themselves. */
  sshGuessers: z.array(z.number()),
});

type Client = z.output<typeof clientSchema>;
type State = z.output<typeof stateSchema>;

/** An office behind one address has many failures too, among many more successes. */
function isGuessing({ failed, succeeded }: Client, least: number): boolean {
  return failed >= least && failed >= 5 * succeeded;
}

function isCurrent(client: Client, at: number): boolean {
  return at - client.lastAt <= (isGuessing(client, MANY_FAILURES) ? GUESSER_MEMORY_MS : PAUSE_MS);
}

function note(state: State, address: string, counts: LoginCounts, at: number): void {
  const known = state.clients[address];
  const earlier = known && isCurrent(known, at) ? known : undefined;
  const client: Client = {
    ...earlier,
    since: earlier?.since ?? at,
    lastAt: at,
    failed: (earlier?.failed ?? 0) + counts.failed,
    succeeded: (earlier?.succeeded ?? 0) + counts.succeeded,
    user: counts.user ?? earlier?.user,
    via: counts.via,
  };

  const successes = earlier?.failed ? counts.succeeded : counts.succeeded_after_failing;

  if (successes > 0 && isGuessing(client, FAILURES_BEFORE_SUCCESS)) {
    client.enteredAt = at;
  }

  if (
    client.via === "ssh" &&
    client.failed >= MANY_FAILURES &&
    (earlier?.failed ?? 0) < MANY_FAILURES
  ) {
    state.sshGuessers = [...state.sshGuessers, at].slice(-HABITUAL_SSH_GUESSERS);
  }

  if (client.failed > 0) {
    state.clients[address] = client;
  }
}

function sight(address: string, client: Client, sources: Sources): Sighting {
  const { since, lastAt, failed, enteredAt, user, via } = client;
  const logins = `${failed} failed ${via === "ssh" ? "SSH " : ""}logins`;
  const account = user ? `The last account named was ${user}. ` : "";
  const hasEntered = enteredAt !== undefined;

  return {
    key: `logins:${address}`,
    severity: hasEntered ? "major" : "minor",
    title: hasEntered
      ? `A login from ${address} succeeded after ${logins} since ${clockTime(since, sources)}`
      : `${logins} from ${address} since ${clockTime(since, sources)}`,
    detail: hasEntered
      ? `${account}Its password may have been guessed: reset it, end its sessions, and block the address.`
      : `${account}None has succeeded. Block the address, or limit the rate of logins.`,
    facts: { cause: "security", kind: "event", firstAt: since, lastAt, series: "logins:failed" },
  };
}

async function look(context: CheckContext<State>): Promise<Look<State>> {
  const { shared, series, now } = context;
  const logs = await shared(readLogs);
  const { buckets } = context.state ? logs : await shared(readHistory);
  const state: State = context.state ?? { clients: {}, sshGuessers: [] };
  const active = new Set<string>();

  // Of a history, only the end is news.
  const newsSince = context.state ? 0 : (logs.buckets.at(-1)?.at ?? now) - HOUR_MS;

  for (const { at, logins } of buckets) {
    const attempts = Object.entries(logins);
    const failed = attempts.reduce((sum, [, counts]) => sum + counts.failed, 0);
    const total = attempts.reduce((sum, [, counts]) => sum + counts.succeeded, failed);

    for (const [address, counts] of attempts.filter(([name]) => name !== OTHER_CLIENTS)) {
      note(state, address, counts, at);

      if (at >= newsSince) {
        active.add(address);
      }
    }

    if (total > 0) {
      const value = (100 * failed) / total;

      series.observe({ name: "logins:failed", label: "Failed logins", unit: "percent", at, value });
    }
  }

  const worstFirst = Object.entries(state.clients).sort(
    ([, left], [, right]) =>
      (right.enteredAt ?? 0) - (left.enteredAt ?? 0) || right.failed - left.failed,
  );
  const isSshOpen =
    state.sshGuessers.filter((at) => now - at < 7 * DAY_MS).length >= HABITUAL_SSH_GUESSERS;
  const isNews = (client: Client): boolean =>
    client.enteredAt !== undefined ||
    (isGuessing(client, MANY_FAILURES) && !(client.via === "ssh" && isSshOpen));
  const current = worstFirst.filter(([, client]) => isCurrent(client, now));

  return {
    sightings: worstFirst
      .filter(([address, client]) => active.has(address) && isNews(client))
      .slice(0, MAX_RAISED)
      .map(([address, client]) => sight(address, client, context)),
    state: { ...state, clients: Object.fromEntries(current.slice(0, MAX_CLIENTS)) },
  };
}

export const loginsCheck = defineCheck({
  id: "logins",
  declaration: {
    title: "Password guessing",
    needs: `It needs logs that show logins with the client's address: an access log, the application's own lines, or SSH's. It follows the ${MAX_CLIENTS} clients with the most failures.`,
    raises: {
      "logins:*": `One client has failed to log in ${MANY_FAILURES} times without a pause. It is major if a login succeeds after ${FAILURES_BEFORE_SUCCESS}. Once ${HABITUAL_SSH_GUESSERS} clients have guessed at SSH in a week, only a success is raised there.`,
    },
  },
  state: stateSchema,
  timeoutMs: READ_TIMEOUT_MS,
  applies: ({ settings }) => settings.logs !== "off",
  look,
});
