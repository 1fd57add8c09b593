import type { Message } from "@watch/reporters";
import type { MessageRecord, Tables } from "@watch/store";
import type { Runtime } from "../runtime.js";

/** Stores one copy for each channel, so that each is retried on its own. Sends nothing. */
export async function enqueue(
  runtime: Runtime,
  tables: Tables,
  message: Message,
  runId: string | null = null,
): Promise<MessageRecord[]> {
  const now = runtime.clock.now();
  const stored: MessageRecord[] = [];

  for (const reporter of runtime.reporters()) {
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
