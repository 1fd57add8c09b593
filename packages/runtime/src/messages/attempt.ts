import type { Delivery, Reporter } from "@watch/reporters";
import type { MessageRecord } from "@watch/store";
import { messageOf } from "../contracts/watch-error.js";
import { deliveryNotes } from "../state/agent-state.js";
import { persist } from "../state/persist.js";
import { sharedKey } from "../state/state-table.js";
import { MINUTE_MS, SECOND_MS } from "../util/clock.js";
import { maskDeeply } from "../util/masking.js";
import { markFailing, markWorking } from "./channel-state.js";
import type { MessageContext } from "./context.js";
import { bodyOf, type DeliveryProgress, progressOf } from "./stored-message.js";
import { noteSent, threadOf } from "./threads.js";

const FIRST_BACKOFF_MS = 2 * SECOND_MS;
const LONGEST_BACKOFF_MS = 2 * MINUTE_MS;

/** After about ten minutes the fault may be the message's own, so those behind it get their turn. */
const MAX_BLOCKING_ATTEMPTS = 10;
const STORE_PATIENCE_MS = 10 * SECOND_MS;

export interface Attempt extends Pick<Delivery, "status" | "notes"> {
  messageId: number;
  state: "sent" | "pending" | "refused";
  error: string | null;
  /** The channel is down or has asked for a pause, so the messages behind this one must wait. */
  blocksQueue: boolean;
}

async function send(
  reporter: Reporter,
  ...[message, options]: Parameters<Reporter["send"]>
): Promise<Delivery> {
  try {
    // An embedder's reporter in plain JavaScript may well return nothing.
    const delivery: Partial<Delivery> | undefined = await reporter.send(message, options);

    return { status: "delivered", recipients: [], notes: [], ...delivery };
  } catch (error) {
    const failure = { message: messageOf(error), permanent: false };
    const recipient = { recipient: reporter.name, piecesSent: 0, piecesTotal: 1, failure };

    return { status: "failed", recipients: [recipient], notes: [] };
  }
}

function judge(delivery: Delivery): Pick<Attempt, "state" | "error"> & { retryAfterMs: number } {
  const failures = delivery.recipients.flatMap(({ recipient, failure }) =>
    failure ? [{ recipient, ...failure }] : [],
  );

  if (failures.length === 0 && delivery.status === "delivered") {
    return { state: "sent", error: null, retryAfterMs: 0 };
  }

  const isFinal = failures.length > 0 && failures.every(({ permanent }) => permanent);

  return {
    state: isFinal ? "refused" : "pending",
    error: failures.map(({ recipient, message }) => `${recipient}: ${message}`).join("; "),
    retryAfterMs: Math.max(0, ...failures.map(({ retryAfterMs }) => retryAfterMs ?? 0)),
  };
}

/** Sends what a stored message still owes, and records each piece as it is accepted. */
export async function attemptDelivery(
  context: MessageContext,
  reporter: Reporter,
  message: MessageRecord,
  signal: AbortSignal,
): Promise<Attempt> {
  let { pieces } = progressOf(message);
  const body = bodyOf(message);
  const channel = reporter.name;

  const sent = await send(reporter, body, {
    signal,
    progress: pieces,
    replyTo: body.incident && (await threadOf(context.store, channel, body.incident.id)),
    async onProgress(progress, piece) {
      pieces = progress;
      await persist(context, STORE_PATIENCE_MS, async (tables) => {
        await tables.outbox.update(message.id, { progress: { pieces } });

        if (piece) {
          await noteSent(tables, body, { ...piece, channel, at: context.clock.now() });
        }
      });
    },
  });

  const delivery = maskDeeply(context.project().mask, sent);
  const { state, error, retryAfterMs } = judge(delivery);
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** message.attempts, LONGEST_BACKOFF_MS);
  const now = context.clock.now();

  const run = await persist(context, STORE_PATIENCE_MS, async (tables) => {
    await tables.outbox.update(message.id, {
      state,
      error,
      attempts: message.attempts + 1,
      nextAttemptAt: now + Math.max(backoffMs, retryAfterMs),
      progress: { pieces, notBefore: now + retryAfterMs } satisfies DeliveryProgress,
    });

    // Neither our own stop nor a rate limit is the channel's fault, and an answer has but one recipient.
    if (delivery.status !== "failed") {
      await markWorking(tables, channel);
    } else if (!signal.aborted && retryAfterMs === 0 && !body.answers) {
      await markFailing(tables, channel, message.id);
    }

    const author = message.runId === null ? undefined : await tables.runs.get(message.runId);

    if (author && delivery.notes.length > 0) {
      await deliveryNotes.put(tables, sharedKey(author.agent), delivery.notes);
    }

    return author;
  });

  context.emit({ type: "delivery", channel, state, error }, run);

  const { status, notes, recipients } = delivery;
  const isDown =
    message.attempts < MAX_BLOCKING_ATTEMPTS && recipients.every(({ failure }) => failure);
  const blocksQueue = state === "pending" && (isDown || retryAfterMs > 0);

  return { messageId: message.id, state, error, status, notes, blocksQueue };
}
