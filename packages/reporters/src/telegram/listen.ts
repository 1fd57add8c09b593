import type { Update } from "grammy/types";
import { pause } from "../delivery/retry.js";
import type { SendError } from "../delivery/send-error.js";
import type { ListenOptions } from "../reporter.js";
import type { Bot } from "./bot.js";
import { respondToPress, withinPatience } from "./respond.js";
import { respondToMessage } from "./respond-to-message.js";

const POLL_SECONDS = 25;
const FIRST_BACKOFF_MS = 500;

/** Only the next poll confirms an update, so a killed process repeats all of its last batch. */
const UPDATES_PER_POLL = 1;

/** Shorter than a poll, so that two rivals never let one finish and call the trouble over. */
const MAX_BACKOFF_MS = 15_000;

/** Keeps a server that answers at once from being polled in a tight loop. */
const IDLE_PAUSE_MS = 50;
const FAREWELL_TIMEOUT_MS = 1000;

/** Long-polls until the signal aborts. Presses made while nobody listened are handled too. */
export async function listen(bot: Bot, options: ListenOptions): Promise<void> {
  const { signal, onTrouble } = options;
  const startedAt = Date.now();

  // Telegram forgets an update once it is asked for a later one.
  let offset: number | undefined;
  let acknowledged: number | undefined;
  let failures = 0;
  let trouble: string | undefined;

  function report(explanation: string | undefined) {
    if (explanation !== trouble) {
      trouble = explanation;
      onTrouble(explanation);
    }
  }

  async function respond({ callback_query: press, message }: Update): Promise<void> {
    if (press) {
      await respondToPress(bot, press, options);
    } else if (message) {
      await respondToMessage(bot, message, options, startedAt);
    }
  }

  async function backOff(error: SendError) {
    failures += 1;

    // One lost connection is routine for a long poll.
    if (error.permanent || error.answer.status === 409 || (failures > 1 && !trouble)) {
      report(explain(error));
    }

    const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), MAX_BACKOFF_MS);

    await pause(Math.max(backoffMs, error.answer.retryAfterMs ?? 0), signal);
  }

  while (!signal.aborted) {
    let updates: Update[];

    try {
      updates = await poll(bot, offset, POLL_SECONDS, signal);
    } catch (error) {
      if (!signal.aborted) {
        await backOff(error as SendError);
      }

      continue;
    }

    acknowledged = offset;
    failures = 0;
    report(undefined);

    // In order, so that of Reject and Approve the earlier press wins.
    for (const update of updates) {
      if (!signal.aborted) {
        offset = update.update_id + 1;
        await withinPatience(
          respond(update).catch(() => {}),
          signal,
        );
      }
    }

    await pause(updates.length === 0 ? IDLE_PAUSE_MS : 0, signal);
  }

  // Otherwise the next start would handle the last presses again.
  if (offset !== acknowledged) {
    await poll(bot, offset, 0, AbortSignal.timeout(FAREWELL_TIMEOUT_MS)).catch(() => {});
  }
}

function poll({ client }: Bot, offset: number | undefined, timeout: number, signal: AbortSignal) {
  return client(
    "getUpdates",
    { offset, timeout, limit: UPDATES_PER_POLL, allowed_updates: ["message", "callback_query"] },
    signal,
  );
}

function explain(error: SendError): string {
  if (error.answer.status !== 409) {
    return `Buttons and commands are not being received. ${error.message}`;
  }

  const cause = /webhook/i.test(error.message)
    ? "this bot has a webhook. Remove it with deleteWebhook"
    : "another program is polling with the same bot token. Stop it";

  return `Telegram answered 409: ${cause}, or use a separate bot. Until then buttons and commands may go unanswered. Reports are still sent.`;
}
