import type { Tables } from "@watch/store";
import { z } from "zod";
import type { QuestionRef } from "../messages/routing.js";
import { loadPlan } from "../records/plans/plan.js";
import type { Exchange } from "../run/prompt/background.js";
import { defineState, type StateKey, sharedKey } from "../state/state-table.js";
import { HOUR_MS } from "../util/clock.js";
import { paragraphs } from "../util/text.js";

const MAX_STORED_TURNS = 30;
const MAX_RECALLED_TURNS = 6;

/** After this long, a message that replies to nothing starts afresh. */
const PAUSE_MS = HOUR_MS;

/** The answer is its run's result, so a turn is whole whenever the process ends. */
const turnSchema = z.object({
  messageId: z.string(),
  runId: z.string(),
  text: z.string(),
  incident: z.string().optional(),
  at: z.number(),
});

export type Turn = z.infer<typeof turnSchema>;

/** Each chat's latest questions, oldest first. */
const conversations = defineState("conversation", z.array(turnSchema));

type Chat = Pick<QuestionRef, "channel" | "recipient">;

function keyOf({ channel, recipient }: Chat): StateKey {
  return sharedKey(`${channel}:${recipient}`);
}

export async function loadTurns(tables: Tables, chat: Chat): Promise<Turn[]> {
  return (await conversations.get(tables, keyOf(chat))) ?? [];
}

export async function addTurn(tables: Tables, chat: Chat, turn: Turn): Promise<void> {
  const turns = [...(await loadTurns(tables, chat)), turn];

  await conversations.put(tables, keyOf(chat), turns.slice(-MAX_STORED_TURNS));
}

/**
 * The incident that a message is about, and the turns that it follows. A reply has the subject of
 * the message that it replies to. Any other message carries on from the last, if that is recent.
 */
export function contextOf(
  turns: readonly Turn[],
  reply: { incident: string | undefined } | undefined,
  now: number,
): { incident: string | undefined; turns: Turn[] } {
  const start = turns.findLastIndex(
    ({ at }, index) => (turns[index + 1]?.at ?? now) - at >= PAUSE_MS,
  );
  const candidates = reply ? turns : turns.slice(start + 1);
  const incident = (reply ?? candidates.at(-1))?.incident;

  return {
    incident,
    turns: candidates.filter((turn) => turn.incident === incident).slice(-MAX_RECALLED_TURNS),
  };
}

export async function exchangeOf(tables: Tables, { text, runId }: Turn): Promise<Exchange> {
  const run = await tables.runs.get(runId);
  const plan = await loadPlan(tables, runId);
  const calls = plan?.calls.map(({ name, preview, state }) => `${name} (${state}): ${preview}`);

  return {
    question: text,
    answer: paragraphs(
      plan && `Your plan is ${plan.state}.`,
      run?.error,
      run?.result,
      ...(calls ?? []),
    ),
  };
}

export async function deleteTurnsBefore(tables: Tables, at: number): Promise<void> {
  for (const { value, ...stateKey } of await conversations.list(tables)) {
    const kept = value.filter((turn) => turn.at >= at);

    await (kept.length > 0
      ? conversations.put(tables, stateKey, kept)
      : conversations.delete(tables, stateKey));
  }
}
