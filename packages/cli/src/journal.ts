import type { Watch, WatchEvent } from "@watch/runtime";
import type { Session, View } from "./session.js";
import { describeDelivery, describeEvent } from "./views/event.js";
import { describeBriefly, timeOfDay } from "./views/journal.js";

/** What a long-running process prints: a line for each run that is not quiet, and for troubles. */
export class Journal {
  constructor(
    private readonly session: Session,
    private readonly timezone: string,
  ) {}

  note(...texts: string[]): void {
    for (const text of texts) {
      this.#write(text, (safe) => safe);
    }
  }

  follow(watch: Watch): void {
    watch.on((event) => {
      if (event.type === "run_finished") {
        this.#showRun(watch, event);
      } else if (event.type === "notice") {
        this.note(event.agent ? `${event.agent}: ${event.text}` : event.text);
      } else if (event.type === "delivery" && event.state !== "sent") {
        this.#write(event, describeDelivery);
      } else if (this.session.options.verbose) {
        this.session.say(event, (safe, screen) => describeEvent(safe, screen, true));
      }
    });
  }

  async #showRun(
    watch: Watch,
    event: Extract<WatchEvent, { type: "run_finished" }>,
  ): Promise<void> {
    if (event.status === "quiet" && !this.session.options.verbose) {
      return;
    }

    // A watch that is closing answers no more questions, but its last runs still get their line.
    const run = await watch.show(event.run_id ?? "").catch(() => undefined);

    this.session.say(run ?? { ...event, agent: event.agent ?? "" }, (brief, screen) =>
      screen.clip(`${timeOfDay(this.timezone, screen)} ${describeBriefly(brief, screen)}`),
    );
  }

  #write<Value>(value: Value, view: View<Value>): void {
    this.session.say(value, (safe, screen) =>
      screen.wrap(view(safe, screen), `${timeOfDay(this.timezone, screen)} » `),
    );
  }
}
