import { StoreError } from "@watch/store";
import { messageOf } from "../contracts/watch-error.js";
import type { MessageContext } from "../messages/context.js";
import { titleOf } from "../messages/enqueue.js";
import { SECOND_MS } from "../util/clock.js";
import { inlineText } from "../util/markdown.js";

/** A held lock or a dropped connection that passes sooner is not worth a message. */
const ANNOUNCE_AFTER_MS = 3 * SECOND_MS;
const RETRY_AFTER_MS = 30 * SECOND_MS;

/** The outbox lives in the store, so trouble with the store goes straight to the channels. */
export class StoreOutage {
  #announceAt: number | undefined;
  #isAnnounced = false;

  constructor(private readonly context: MessageContext) {}

  get isUnderWay(): boolean {
    return this.#announceAt !== undefined;
  }

  async failed(error: unknown): Promise<void> {
    const trouble =
      error instanceof StoreError
        ? "The store cannot be used, so all work is paused."
        : "Scheduling keeps failing.";

    this.#announceAt ??= Date.now() + ANNOUNCE_AFTER_MS;

    if (!this.#isAnnounced && Date.now() >= this.#announceAt) {
      this.#announceAt = Date.now() + RETRY_AFTER_MS;
      this.#isAnnounced = await this.#tell(`⚠️ ${trouble} ${messageOf(error)}`, true);
    }
  }

  async recovered(): Promise<void> {
    this.#announceAt = undefined;

    if (this.#isAnnounced) {
      this.#isAnnounced = false;
      await this.#tell("✅ The trouble is over, and work has resumed.", false);
    }
  }

  /** Gives whether anyone who can be told was told. */
  async #tell(text: string, urgent: boolean): Promise<boolean> {
    const { context } = this;
    const markdown = inlineText(context.project().mask.apply(text));
    const message = { title: titleOf(context, "Watch"), markdown, urgent };

    context.emit({ type: "notice", text });

    const attempts = await Promise.allSettled(
      context
        .reporters()
        .map(async (reporter) => reporter.send(message, { signal: context.closed })),
    );

    return (
      attempts.length === 0 ||
      attempts.some(
        (tryChore) => tryChore.status === "fulfilled" && tryChore.value?.status !== "failed",
      )
    );
  }
}
