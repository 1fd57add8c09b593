import type { Incoming } from "@watch/reporters";
import PQueue from "p-queue";
import { z } from "zod";
import { ask } from "../commands/ask.js";
import { incidentOfMessage } from "../messages/threads.js";
import { proposingAgent } from "../project/find-agent.js";
import { HOW_TO_ADD_A_MODEL, modelsFor } from "../project/models.js";
import { announce } from "../records/alerts/notices.js";
import { reportUnanswered } from "../run/interruption.js";
import type { Runtime } from "../run/runtime.js";
import { defineState, type StateKey, sharedKey } from "../state/state-table.js";
import { paragraphs } from "../util/text.js";
import { HELP } from "./commands.js";
import { addTurn, contextOf, exchangeOf, loadTurns } from "./conversation.js";
import { describeStatus } from "./status-text.js";

const MAX_WAITING = 3;

const BUSY =
  "I am still working on your earlier questions. Ask this one again once they are answered.";

/** Questions that the channel has handed over, and that have no run yet to answer for them. */
const waiting = defineState(
  "waiting_question",
  z.object({ channel: z.string(), recipient: z.string(), messageId: z.string() }),
);

function keyOf(channel: string, messageId: string): StateKey {
  return sharedKey(`${channel}:${messageId}`);
}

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

    const { recipient, messageId } = incoming;
    const stateKey = keyOf(channel, messageId);
    const saved = waiting.put(runtime.store, stateKey, { channel, recipient, messageId });

    try {
      await Promise.all([saved, queue.add(() => saved.then(() => this.#run(channel, incoming)))]);
    } finally {
      await waiting.delete(runtime.store, stateKey);
    }

    return undefined;
  }

  /** Replies to the questions that waited in a process which was killed. */
  async recover(channel: string): Promise<void> {
    await announce(this.runtime, async (notices) => {
      for (const { value, ...stateKey } of await waiting.list(notices.tables)) {
        if (value.channel === channel && !this.#queues.has(`${channel}:${value.recipient}`)) {
          await reportUnanswered(notices, value);
          await waiting.delete(notices.tables, stateKey);
        }
      }
    });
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
      async onClaim(tables, runId) {
        await addTurn(tables, chat, { ...turn, runId });
        await waiting.delete(tables, keyOf(channel, messageId));
      },
    });
  }
}
