import type { Incoming, Reporter } from "@watch/reporters";
import { messageOf } from "../contracts/watch-error.js";
import { tryChore } from "../messages/try-chore.js";
import { listeningCondition } from "../records/alerts/kinds.js";
import { announce } from "../records/alerts/notices.js";
import type { Runtime } from "../run/runtime.js";
import { Lease, liveHolder } from "../state/lease.js";
import { sharedKey } from "../state/state-table.js";
import { inlineText } from "../util/markdown.js";
import { answerCommand } from "./commands.js";
import { answerPress } from "./press.js";
import { Questions } from "./questions.js";
import { forgetQuestion, keepQuestion, tellAbandoned } from "./waiting-questions.js";

const STALE =
  "Watch was not running when you wrote this, so nothing was done. Send it again if it still applies.";

/** Listens on each channel that talks back. Of all schedulers on a store, only one does. */
export class Listeners {
  readonly #listening = new Map<Reporter, AbortController>();
  readonly #work = new Set<Promise<unknown>>();
  readonly #questions: Questions;

  constructor(private readonly runtime: Runtime) {
    this.#questions = new Questions(runtime);
  }

  /** Follows changed settings, and takes over from a scheduler that has gone. */
  async keepUp(): Promise<void> {
    const { store } = this.runtime;
    const reporters = this.runtime.reporters();

    for (const [reporter, stop] of this.#listening) {
      if (!reporters.includes(reporter)) {
        stop.abort();
      }
    }

    for (const reporter of reporters.filter(({ listen }) => listen)) {
      const stateKey = sharedKey(`listen:${reporter.name}`);

      if (!this.#listening.has(reporter) && !(await liveHolder(store, stateKey))) {
        const stop = new AbortController();

        this.#listening.set(reporter, stop);
        this.#keep(this.#listen(reporter, new Lease(store, stateKey), stop.signal));
      }
    }
  }

  async close(): Promise<void> {
    this.#questions.close();

    for (const stop of this.#listening.values()) {
      stop.abort();
    }

    while (this.#work.size > 0) {
      await Promise.all(this.#work);
    }
  }

  #keep(work: Promise<unknown>): void {
    const kept = tryChore(this.runtime, () => work).finally(() => this.#work.delete(kept));

    this.#work.add(kept);
  }

  /** The owner is told why an answer failed, and closing waits for those that are under way. */
  async #reply<Answer>(
    { isStale }: Incoming,
    answer: () => Promise<Answer>,
  ): Promise<Answer | string> {
    if (isStale) {
      return STALE;
    }

    const reply = answer().catch((error) =>
      inlineText(this.runtime.project().mask.apply(messageOf(error))),
    );

    this.#keep(reply);

    return reply;
  }

  /** A question whose run could not begin stays on record, since the reply that says so is not stored. */
  async #answer(channel: string, message: Incoming): Promise<string | undefined> {
    const reply = await this.#questions.answer(channel, message);

    await tryChore(this.runtime, () => forgetQuestion(this.runtime, channel, message));

    return reply;
  }

  async #listen(reporter: Reporter, lease: Lease, stop: AbortSignal): Promise<void> {
    const { runtime } = this;

    try {
      if (await runtime.store.transaction((tables) => lease.take(tables, "listen"))) {
        return;
      }

      // Changed settings start a new listener too, while the old one's questions still wait.
      if (!this.#questions.isBusyWith(reporter.name)) {
        await tellAbandoned(runtime, reporter.name);
      }

      await reporter.listen?.({
        signal: AbortSignal.any([stop, lease.lost]),
        onPress: ({ data, by }) =>
          answerPress(data, { runtime, by, keep: (work) => this.#keep(work) }),
        onCommand: (command) =>
          this.#reply(command, () =>
            answerCommand(runtime, { ...command, channel: reporter.name }),
          ),
        keepMessage: async (message) =>
          message.isStale ? undefined : keepQuestion(runtime, reporter.name, message),
        onMessage: (message) => this.#reply(message, () => this.#answer(reporter.name, message)),
        onTrouble: (explanation) => this.#keep(this.#report(reporter, explanation)),
      });
    } finally {
      await lease.release();
      this.#listening.delete(reporter);
    }
  }

  #report({ name }: Reporter, explanation: string | undefined): Promise<void> {
    const condition = listeningCondition(name);

    if (explanation) {
      this.runtime.emit({ type: "notice", text: explanation });
    }

    return announce(this.runtime, (notices) =>
      explanation
        ? notices.raise(condition, { text: explanation })
        : notices.end(condition, `Buttons and commands work again on ${name}.`),
    );
  }
}
