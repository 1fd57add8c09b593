import type { Tables } from "@watch/store";
import { z } from "zod";
import type { Agent } from "../project/agent.js";
import { defineState, sharedKey } from "../state/state-table.js";

const KEPT_REVISIONS = 20;
const MAX_WORDS = 400;

/** Prompts that share less than this of their words are different agents under one name. */
const REWRITTEN_BELOW = 0.35;

/** For a run whose prompt is not known: an imported one, say. */
const UNKNOWN_RELEVANCE = 0.5;

const revisionSchema = z.object({
  hash: z.string(),
  words: z.array(z.string()),
});

export type Revision = z.infer<typeof revisionSchema>;

/** An agent's funded revisions, oldest first. */
export const revisions = defineState("revisions", z.array(revisionSchema));

function wordsOf(prompt: string): string[] {
  return [...new Set(prompt.toLowerCase().match(/[\p{L}\p{N}]+/gu))].slice(0, MAX_WORDS);
}

export async function notePrompt(tables: Tables, { name, hash, prompt }: Agent): Promise<void> {
  const known = (await revisions.get(tables, sharedKey(name))) ?? [];

  if (!known.some((revision) => revision.hash === hash)) {
    await revisions.put(
      tables,
      sharedKey(name),
      [...known, { hash, words: wordsOf(prompt) }].slice(-KEPT_REVISIONS),
    );
  }
}

/** How much of an earlier revision's record says anything about the agent as it is now: 0 to 1. */
export function relevanceOf(agent: Agent, known: readonly Revision[], hash: string | null): number {
  if (hash === agent.hash) {
    return 1;
  }

  const earlier = known.find((revision) => revision.hash === hash)?.words;

  if (!earlier) {
    return UNKNOWN_RELEVANCE;
  }

  const present = new Set(wordsOf(agent.prompt));
  const common = earlier.filter((word) => present.has(word)).length;
  const likeness = common / Math.max(1, new Set([...earlier, ...present]).size);

  return likeness < REWRITTEN_BELOW ? 0 : likeness;
}
