import type { Tables } from "@watch/store";
import { inlineText } from "../markdown.js";
import { enqueue } from "../outbox/enqueue.js";
import type { Runtime } from "../runtime.js";
import type { Place } from "../state/shelf.js";
import { paragraphs } from "../text.js";
import { endCondition, raiseCondition, type Trouble } from "./conditions.js";

/** Collects, inside one transaction, what the host has to tell the owner. */
export class Notices {
  readonly #lines: string[] = [];
  #urgent = false;

  constructor(
    readonly runtime: Runtime,
    readonly tables: Tables,
  ) {}

  get markdown(): string {
    return paragraphs(...this.#lines);
  }

  get urgent(): boolean {
    return this.#urgent;
  }

  warn(text: string | undefined): void {
    if (text) {
      this.#lines.push(`⚠️ ${inlineText(this.#masked(text))}`);
      this.#urgent = true;
    }
  }

  reassure(text: string | undefined): void {
    if (text) {
      this.#lines.push(`✅ ${inlineText(text)}`);
    }
  }

  async raise(place: Place, trouble: Trouble): Promise<void> {
    const masked = { ...trouble, text: this.#masked(trouble.text) };

    this.warn(await raiseCondition(this.tables, place, masked, this.runtime.clock.now()));
  }

  async end(place: Place, text: string): Promise<void> {
    this.reassure(await endCondition(this.tables, place, text, this.runtime.clock.now()));
  }

  /** Queues them as a message of their own, when there is no run's message to join. */
  async send(): Promise<void> {
    const { markdown, urgent, runtime } = this;

    if (markdown) {
      await enqueue(runtime, this.tables, { title: titleOf(runtime, "Watch"), markdown, urgent });
    }
  }

  #masked(text: string): string {
    return this.runtime.project().mask.apply(text);
  }
}

/** In a fleet, a title also says which host speaks. */
export function titleOf(runtime: Runtime, subject: string): string {
  return runtime.store.kind === "sqlite" ? subject : `${subject} on ${runtime.host}`;
}

/** Runs `work` in a transaction, and queues whatever it had to say. */
export function announce<Result>(
  runtime: Runtime,
  work: (notices: Notices) => Promise<Result>,
): Promise<Result> {
  return runtime.store.transaction(async (tables) => {
    const notices = new Notices(runtime, tables);
    const result = await work(notices);

    await notices.send();

    return result;
  });
}
