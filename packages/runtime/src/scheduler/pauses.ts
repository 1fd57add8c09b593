import type { Tables } from "@watch/store";
import { findAgent } from "../project/find-agent.js";
import type { Runtime } from "../runtime.js";
import { defineShelf, shared } from "../state/shelf.js";
import { WatchError } from "../watch-error.js";

/** No agent can have this name. */
const EVERY_AGENT = "*";

const pauses = defineShelf<{ at: number }>("pause");

export async function readPauses(tables: Tables): Promise<(agent: string) => boolean> {
  const names = new Set((await pauses.list(tables)).map(({ name }) => name));

  return (agent) => names.has(agent) || names.has(EVERY_AGENT);
}

export async function pause(runtime: Runtime, agent?: string): Promise<void> {
  const name = agent === undefined ? EVERY_AGENT : findAgent(runtime.reload(), agent).name;

  await pauses.put(runtime.store, shared(name), { at: runtime.clock.now() });
}

/** Without an agent it ends every pause. */
export async function resume(runtime: Runtime, agent?: string): Promise<void> {
  const name = agent === undefined ? undefined : findAgent(runtime.reload(), agent).name;

  await runtime.store.transaction(async (tables) => {
    const standing = await pauses.list(tables);

    if (name && standing.some((place) => place.name === EVERY_AGENT)) {
      throw new WatchError("refused", "All agents are paused. Run `watchd resume`, with no name.");
    }

    for (const place of standing.filter((candidate) => !name || candidate.name === name)) {
      await pauses.delete(tables, place);
    }
  });
}
