import type { Incoming } from "@watch/reporters";
import { z } from "zod";
import type { MessageContext } from "../messages/context.js";
import { tellNoAnswer } from "../run/interruption.js";
import type { StoreContext } from "../state/context.js";
import { persist } from "../state/persist.js";
import { defineState, type StateKey, sharedKey } from "../state/state-table.js";
import { SECOND_MS } from "../util/clock.js";
import { loadTurns } from "./conversation.js";

const PATIENCE_MS = 2 * SECOND_MS;

/** A channel hands a question over once, and its run may begin only minutes later. */
const waiting = defineState(
  "waiting_question",
  z.object({ channel: z.string(), recipient: z.string(), messageId: z.string() }),
);

function keyOf(channel: string, { recipient, messageId }: Incoming): StateKey {
  return sharedKey(`${channel}:${recipient}:${messageId}`);
}

export function keepQuestion(
  context: StoreContext,
  channel: string,
  incoming: Incoming,
): Promise<void> {
  const { recipient, messageId } = incoming;

  return persist(context, PATIENCE_MS, (tables) =>
    waiting.put(tables, keyOf(channel, incoming), { channel, recipient, messageId }),
  );
}

export function forgetQuestion(
  { store }: StoreContext,
  channel: string,
  incoming: Incoming,
): Promise<void> {
  return waiting.delete(store, keyOf(channel, incoming));
}

/** Replies to the questions that an earlier listener took and never began. A run speaks for itself. */
export async function tellAbandoned(context: MessageContext, channel: string): Promise<void> {
  await context.store.transaction(async (tables) => {
    const all = await waiting.list(tables);

    for (const { value: question, ...key } of all.filter(
      ({ value }) => value.channel === channel,
    )) {
      const turns = await loadTurns(tables, question);

      if (!turns.some(({ messageId }) => messageId === question.messageId)) {
        await tellNoAnswer(context, tables, question);
      }

      await waiting.delete(tables, key);
    }
  });
}
