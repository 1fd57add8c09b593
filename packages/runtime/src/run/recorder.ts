import type { Tables } from "@watch/store";
import type { EventBody } from "../contracts/events.js";
import type { MessageContext } from "../messages/context.js";

const FLUSH_DELAY_MS = 500;

/** A script can call in a loop. The audit log has every call; the timeline has the first ones. */
const MAX_STORED_CALLS = 1000;

type Unsaved = Parameters<Tables["events"]["append"]>[0][number];

export interface Recorder {
  emit(body: EventBody): void;
  /** Never fails: what cannot be stored now is kept for the next time. */
  flush(): Promise<void>;
}

/** Emits a run's events, and stores them in batches as its timeline. */
export function createRecorder(
  context: MessageContext,
  run: { id: string; agent: string },
): Recorder {
  let unsaved: Unsaved[] = [];
  let sequence = 0;
  let calls = 0;
  let timer: NodeJS.Timeout | undefined;

  async function flush(): Promise<void> {
    const batch = unsaved;

    clearTimeout(timer);
    timer = undefined;

    try {
      await context.store.events.append(batch);
      unsaved = unsaved.filter((event) => event.sequence > (batch.at(-1)?.sequence ?? 0));
    } catch {
      // The run itself reports a store that stays out of reach.
    }
  }

  function emit(body: EventBody): void {
    const event = context.emit(body, run);
    const isCall = body.type === "call" || body.type === "output";

    calls += Number(isCall);

    if (!isCall || calls <= MAX_STORED_CALLS) {
      sequence += 1;
      unsaved = [...unsaved, { runId: run.id, sequence, at: context.clock.now(), body: event }];
      timer ??= setTimeout(flush, FLUSH_DELAY_MS).unref();
    }
  }

  return { emit, flush };
}
