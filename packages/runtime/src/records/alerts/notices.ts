import type { Tables } from "@watch/store";
import type { MessageContext } from "../../messages/context.js";
import { enqueue, titleOf } from "../../messages/enqueue.js";
import type { StateKey } from "../../state/state-table.js";
import { inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import { endCondition, raiseCondition, type Trouble } from "./conditions.js";
import { readHeading } from "./health.js";

/** Collects, inside one transaction, what the host has to tell the owner. */
export class Notices {
  readonly #lines: string[] = [];
  #raised: StateKey[] = [];
  #urgent = false;

  constructor(
    readonly context: MessageContext,
    readonly tables: Tables,
  ) {}

  get markdown(): string {
    return paragraphs(...this.#lines);
  }

  get urgent(): boolean {
    return this.#urgent;
  }

  /** For the message that carries them: the alerts that they raise. Absent if there is nothing to tell. */
  get alerts(): StateKey[] | undefined {
    return this.#lines.length > 0 ? this.#raised : undefined;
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

  async raise(stateKey: StateKey, trouble: Trouble): Promise<void> {
    const masked = { ...trouble, text: this.#masked(trouble.text) };
    const text = await raiseCondition(this.tables, stateKey, masked, this.context.clock.now());

    if (text) {
      this.warn(text);
      this.#raised.push(stateKey);
    }
  }

  async end(stateKey: StateKey, text: string): Promise<void> {
    this.reassure(await endCondition(this.tables, stateKey, text, this.context.clock.now()));
  }

  /** Hands them over to another message. */
  take(): string {
    this.#urgent = false;
    this.#raised = [];

    return paragraphs(...this.#lines.splice(0));
  }

  /** Queues them as a message of their own, when there is no run's message to join. */
  async send(): Promise<void> {
    const { markdown, urgent, alerts, context } = this;

    if (markdown) {
      const { line } = await readHeading(this.tables, { telling: markdown });

      await enqueue(context, this.tables, {
        title: titleOf(context, "Watch"),
        markdown: paragraphs(line, markdown),
        urgent,
        alerts,
      });
    }
  }

  #masked(text: string): string {
    return this.context.project().mask.apply(text);
  }
}

/** Runs `work` in a transaction, and queues whatever it had to say. */
export function announce<Result>(
  context: MessageContext,
  work: (notices: Notices) => Promise<Result>,
): Promise<Result> {
  return context.store.transaction(async (tables) => {
    const notices = new Notices(context, tables);
    const result = await work(notices);

    await notices.send();

    return result;
  });
}
