import { randomUUID } from "node:crypto";
import { WatchError } from "../contracts/watch-error.js";
import type { MessageContext } from "../messages/context.js";
import { tryChore } from "../messages/try-chore.js";
import { parseDuration } from "../project/duration.js";
import { endQuiet, quietUntil, setQuiet } from "../records/quiet.js";
import { noteOnTimeline } from "../records/timeline.js";
import type { StoreContext } from "../state/context.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../util/clock.js";
import { isoTime } from "../util/text.js";
import type { Responder } from "./incidents.js";

const MAX_QUIET_MS = 7 * DAY_MS;

/** A command's window lapses unless it is renewed, so that a killed deploy cannot silence Watch. */
const LEASE = { termMs: 2 * MINUTE_MS, renewalMs: 30 * SECOND_MS };

/** A command that hangs must not either. */
const MAX_COMMAND_MS = 2 * 60 * MINUTE_MS;

function lengthOf(duration: string): number {
  const ms = parseDuration(duration);

  if (!ms || ms > MAX_QUIET_MS) {
    throw new WatchError(
      "usage",
      `"${duration}" is not off, or a duration from 1s to 7d such as 30m.`,
    );
  }

  return ms;
}

/** Opens a maintenance window for a duration, or ends every window with `off`. */
export function quiet(
  { store, clock }: StoreContext,
  duration: string,
  { by }: Responder = {},
): Promise<{ quiet_until: string | null }> {
  const now = clock.now();
  const until = duration === "off" ? undefined : now + lengthOf(duration);
  const text = `${until ? `Quiet for ${duration}` : "Quiet ended"}${by ? `, by ${by}` : ""}`;

  return store.transaction(async (tables) => {
    if (until || (await quietUntil(tables, now))) {
      await (until ? setQuiet(tables, { until }, now) : endQuiet(tables, now));
      await noteOnTimeline(tables, { at: now, kind: "quiet", text, incidentId: null });
    }

    const end = await quietUntil(tables, now);

    return { quiet_until: end === undefined ? null : isoTime(end) };
  });
}

/** Keeps a window open while `work` runs. A store that fails meanwhile does not stop the work. */
export async function quietDuring<Result>(
  context: MessageContext,
  work: () => Promise<Result>,
): Promise<Result> {
  const { store, clock } = context;
  const holder = randomUUID();
  const latestEnd = clock.now() + MAX_COMMAND_MS;

  const hold = (termMs: number, text?: string): Promise<void> =>
    tryChore(context, () =>
      store.transaction(async (tables) => {
        const now = clock.now();

        // `quiet off` ends this window too.
        if (text || (await quietUntil(tables, now))) {
          await setQuiet(tables, { holder, until: Math.min(now + termMs, latestEnd) }, now);
        }

        if (text) {
          await noteOnTimeline(tables, { at: now, kind: "quiet", text, incidentId: null });
        }
      }),
    );

  await hold(LEASE.termMs, "Quiet while a command runs");

  const renewal = setInterval(() => hold(LEASE.termMs), LEASE.renewalMs);

  try {
    return await work();
  } finally {
    clearInterval(renewal);
    await hold(0, "Quiet ended with its command");
  }
}
