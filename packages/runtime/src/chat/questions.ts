import type { Incoming } from "@watch/reporters";
import PQueue from "p-queue";
import { ask } from "../commands/ask.js";
import { incidentOfMessage } from "../messages/threads.js";
import { proposingAgent } from "../project/find-agent.js";
import { HOW_TO_ADD_A_MODEL, modelsFor } from "../project/models.js";
import type { Runtime } from "../run/runtime.js";
import { paragraphs } from "../util/text.js";
import { HELP } from "./commands.js";
import { addTurn, contextOf, exchangeOf, loadTurns } from "./conversation.js";
import { describeStatus } from "./status-text.js";

const MAX_WAITING = 3;

const BUSY =
  "I am still working on your earlier questions. Ask this one again once they are answered.";

/** Answers each chat's questions in turn, so that a follow-up knows the answer before it. */
export class Questions {
  readonly #queues = new Map<string, PQueue>();
  readonly #closing = new AbortController();

  constructor(private readonly runtime: Runtime) {}

  /** Gives markdown to reply with, unless a run has queued its own answer. */
  async answer(channel: string, incoming: Incoming): Promise<string | undefined> {
    const { runtime } = this;

    if (incoming.text === "") {
      return HELP;
    }

    if (modelsFor(runtime, proposingAgent(runtime.project(), incoming.text)).length === 0) {
      return paragraphs(
        await describeStatus(runtime),
        `Answering questions needs a model: ${HOW_TO_ADD_A_MODEL}`,
      );
    }

    const chat = `${channel}:${incoming.recipient}`;
    const queue = this.#queues.get(chat) ?? new PQueue({ concurrency: 1 });

    this.#queues.set(chat, queue);

    if (queue.size >= MAX_WAITING) {
      return BUSY;
    }

    await queue.add(() => this.#run(channel, incoming));

    return undefined;
  }

  /** Whether a question of this channel is under way or waits its turn here. */
  isBusyWith(channel: string): boolean {
    return [...this.#queues].some(
      ([chat, queue]) => chat.startsWith(`${channel}:`) && queue.pending > 0,
    );
  }

  /** Interrupts the answers that are under way. Each of them says so in its chat. */
  close(): void {
    this.#closing.abort();
  }

  async #run(channel: string, { text, recipient, messageId, replyTo }: Incoming): Promise<void> {
    const { runtime } = this;
    const { store, clock } = runtime;
    const chat = { channel, recipient };
    const all = await loadTurns(store, chat);

    // After a kill, the channel hands over its last message again.
    if (all.some((turn) => turn.messageId === messageId)) {
      return;
    }

    const reply = replyTo
      ? { incident: await incidentOfMessage(store, channel, replyTo) }
      : undefined;
    const { incident, turns } = contextOf(all, reply, clock.now());
    const turn = { messageId, incident, text: runtime.project().mask.apply(text), at: clock.now() };

    await ask(runtime, text, {
      incident,
      question: { ...chat, messageId, incident },
      earlier: await Promise.all(turns.map((earlier) => exchangeOf(store, earlier))),
      signal: this.#closing.signal,
      onClaim: (tables, runId) => addTurn(tables, chat, { ...turn, runId }),
    });
  }
}
