import { join } from "node:path";
import type { Tables } from "@watch/store";
import { readTextIfPresent, writeAtomically } from "../files.js";
import type { Runtime } from "../runtime.js";
import { defineShelf } from "../state/shelf.js";
import { isoTime } from "../text.js";
import type { MemoryVersion } from "../views/overview.js";
import { WatchError } from "../watch-error.js";
import { keepOwnersEdit } from "./merge.js";

// The store holds an agent's memory, version by version. `memory/<agent>.md` is the owner's
// working copy of it, one on each host.

export const MAX_MEMORY_BYTES = 16 * 1024;
const KEPT_VERSIONS = 50;

/** What the file held when it last agreed with the store. */
const agreedTexts = defineShelf<string>("memory_file");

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
export async function syncMemory(runtime: Runtime, agent: string): Promise<string> {
  const path = join(runtime.project().dir, "memory", `${agent}.md`);
  const place = { host: runtime.host, name: agent };
  const stored = await storedMemory(runtime.store, agent);

  const isInStep =
    stored === (readTextIfPresent(path) ?? "") &&
    stored === ((await agreedTexts.get(runtime.store, place)) ?? "");

  if (isInStep) {
    return stored;
  }

  return runtime.store.transaction(async (tables) => {
    const agreed = (await agreedTexts.get(tables, place)) ?? "";
    const latest = await storedMemory(tables, agent);
    const onDisk = readTextIfPresent(path) ?? "";
    let content = latest;

    if (onDisk !== agreed && onDisk !== latest) {
      const edit = { agent, author: "owner", at: runtime.clock.now() };

      content = latest === agreed ? onDisk : keepOwnersEdit(agreed, onDisk, latest);
      await addVersion(tables, { ...edit, content: onDisk });
      await addVersion(tables, { ...edit, content });
    }

    if (content !== onDisk) {
      writeAtomically(path, content);
    }

    await agreedTexts.put(tables, place, content);

    return content;
  });
}

/** For the start of a scheduler: a crash may have come between saving a version and its file. */
export async function repairMemories(runtime: Runtime): Promise<void> {
  for (const { name } of runtime.project().agents.filter(({ memory }) => memory)) {
    // A file that cannot be used is announced by the agent's next run.
    await syncMemory(runtime, name).catch(() => undefined);
  }
}

export async function listMemory(runtime: Runtime, agent: string): Promise<MemoryVersion[]> {
  await syncMemory(runtime, agent);

  const { mask } = runtime.project();
  const versions = await runtime.store.memory.list(agent);

  return versions.map(({ version, author, at, content }) => ({
    version,
    author,
    saved_at: isoTime(at),
    content: mask.apply(content),
  }));
}

/** The restored text becomes a new version, so restoring can be undone too. */
export async function restoreMemory(
  runtime: Runtime,
  agent: string,
  version: number,
): Promise<void> {
  await syncMemory(runtime, agent);

  await runtime.store.transaction(async (tables) => {
    const wanted = (await tables.memory.list(agent)).find((saved) => saved.version === version);

    if (!wanted) {
      throw new WatchError("usage", `${agent} has no memory version ${version}.`);
    }

    const { content } = wanted;

    await addVersion(tables, { agent, content, author: "restore", at: runtime.clock.now() });
  });

  await syncMemory(runtime, agent);
}
