import type { Message } from "@watch/reporters";
import type { MessageRecord, Tables } from "@watch/store";
import type { StoreContext } from "../state/context.js";
import type { MessageContext } from "./context.js";

/** Stores one copy for each channel, so that each is retried on its own. Sends nothing. */
export async function enqueue(
  context: MessageContext,
  tables: Tables,
  message: Message,
  runId: string | null = null,
): Promise<MessageRecord[]> {
  const now = context.clock.now();
  const stored: MessageRecord[] = [];

  for (const reporter of context.reporters()) {
    stored.push(
      await tables.outbox.add({
        runId,
        channel: reporter.name,
        state: "pending",
        createdAt: now,
        nextAttemptAt: now,
        attempts: 0,
        error: null,
        body: message,
        progress: {},
      }),
    );
  }

  return stored;
}

/** In a fleet, a title also says which host speaks. */
export function titleOf(context: StoreContext, subject: string): string {
  return context.store.kind === "sqlite" ? subject : `${subject} on ${context.host}`;
}
