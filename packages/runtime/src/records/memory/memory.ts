import { join } from "node:path";
import type { Tables } from "@watch/store";
import { z } from "zod";
import type { MemoryVersion } from "../../contracts/overview.js";
import { WatchError } from "../../contracts/watch-error.js";
import type { StoreContext } from "../../state/context.js";
import { defineState } from "../../state/state-table.js";
import { readTextIfPresent, writeAtomically } from "../../util/files.js";
import { isoTime } from "../../util/text.js";
import { keepOwnersEdit } from "./merge.js";

// The store holds an agent's memory, version by version. `memory/<agent>.md` is the owner's
// working copy of it, one on each host.

export const MAX_MEMORY_BYTES = 16 * 1024;
const KEPT_VERSIONS = 50;

/** What the file held when it last agreed with the store. */
const agreedTexts = defineState("memory_file", z.string());

async function latestText(tables: Tables, agent: string): Promise<string | undefined> {
  return (await tables.memory.list(agent, 1))[0]?.content;
}

export async function storedMemory(tables: Tables, agent: string): Promise<string> {
  return (await latestText(tables, agent)) ?? "";
}

async function addVersion(
  tables: Tables,
  version: { agent: string; content: string; author: string; at: number },
): Promise<void> {
  if (version.content !== (await latestText(tables, version.agent))) {
    await tables.memory.append(version);
    await tables.memory.keepNewest(version.agent, KEPT_VERSIONS);
  }
}

/** Saves the model's rewrite of `base`, keeping whatever was saved since the run read it. */
export async function saveRewrite(
  tables: Tables,
  { agent, base, text, at }: { agent: string; base: string; text: string; at: number },
): Promise<void> {
  const content = keepOwnersEdit(base, await storedMemory(tables, agent), text);

  await addVersion(tables, { agent, content, author: "model", at });
}

/**
 * Takes in the owner's edits, then writes the newest version to the file, and gives it.
 * Safe to repeat, so it is also the repair after a crash.
 */
export async function syncMemory(context: StoreContext, agent: string): Promise<string> {
  const path = join(context.project().dir, "memory", `${agent}.md`);
  const stateKey = { host: context.host, name: agent };
  const stored = await storedMemory(context.store, agent);

  const isInStep =
    stored === (readTextIfPresent(path) ?? "") &&
    stored === ((await agreedTexts.get(context.store, stateKey)) ?? "");

  if (isInStep) {
    return stored;
  }

  return context.store.transaction(async (tables) => {
    const agreed = (await agreedTexts.get(tables, stateKey)) ?? "";
    const latest = await storedMemory(tables, agent);
    const onDisk = readTextIfPresent(path) ?? "";
    let content = latest;

    if (onDisk !== agreed && onDisk !== latest) {
      const edit = { agent, author: "owner", at: context.clock.now() };

      content = latest === agreed ? onDisk : keepOwnersEdit(agreed, onDisk, latest);
      await addVersion(tables, { ...edit, content: onDisk });
      await addVersion(tables, { ...edit, content });
    }

    if (content !== onDisk) {
      writeAtomically(path, content);
    }

    await agreedTexts.put(tables, stateKey, content);

    return content;
  });
}

/** For the start of a scheduler: a crash may have come between saving a version and its file. */
export async function repairMemories(context: StoreContext): Promise<void> {
  for (const { name } of context.project().agents.filter(({ memory }) => memory)) {
    // A file that cannot be used is announced by the agent's next run.
    await syncMemory(context, name).catch(() => undefined);
  }
}

export async function listMemory(context: StoreContext, agent: string): Promise<MemoryVersion[]> {
  await syncMemory(context, agent);

  const { mask } = context.project();
  const versions = await context.store.memory.list(agent);

  return versions.map(({ version, author, at, content }) => ({
    version,
    author,
    saved_at: isoTime(at),
    content: mask.apply(content),
  }));
}

/** The restored text becomes a new version, so restoring can be undone too. */
export async function restoreMemory(
  context: StoreContext,
  agent: string,
  version: number,
): Promise<void> {
  await syncMemory(context, agent);

  await context.store.transaction(async (tables) => {
    const wanted = (await tables.memory.list(agent)).find((saved) => saved.version === version);

    if (!wanted) {
      throw new WatchError("usage", `${agent} has no memory version ${version}.`);
    }

    const { content } = wanted;

    await addVersion(tables, { agent, content, author: "restore", at: context.clock.now() });
  });

  await syncMemory(context, agent);
}
