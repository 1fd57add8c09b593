import { StoreError } from "@watch/store";
import { SECOND_MS } from "../clock.js";
import { inlineText } from "../markdown.js";
import type { Runtime } from "../runtime.js";
import { messageOf } from "../watch-error.js";
import { titleOf } from "./notices.js";

/** A held lock or a dropped connection that passes sooner is not worth a message. */
const ANNOUNCE_AFTER_MS = 3 * SECOND_MS;
const RETRY_AFTER_MS = 30 * SECOND_MS;

/** The outbox lives in the store, so trouble with the store goes straight to the channels. */
export class StoreOutage {
  #announceAt: number | undefined;
  #isAnnounced = false;

  constructor(private readonly runtime: Runtime) {}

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
    const { runtime } = this;
    const markdown = inlineText(runtime.project().mask.apply(text));
    const message = { title: titleOf(runtime, "Watch"), markdown, urgent };

    runtime.emit({ type: "notice", text });

    const attempts = await Promise.allSettled(
      runtime
        .reporters()
        .map(async (reporter) => reporter.send(message, { signal: runtime.closed })),
    );

    return (
      attempts.length === 0 ||
      attempts.some(
        (attempt) => attempt.status === "fulfilled" && attempt.value?.status !== "failed",
      )
    );
  }
}
