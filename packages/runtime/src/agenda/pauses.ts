import type { Tables } from "@watch/store";
import { z } from "zod";
import { WatchError } from "../contracts/watch-error.js";
import { findAgent } from "../project/find-agent.js";
import type { StoreContext } from "../state/context.js";
import { defineState, sharedKey } from "../state/state-table.js";

/** No agent can have this name. */
const EVERY_AGENT = "*";

const pauses = defineState("pause", z.object({ at: z.number() }));

export async function readPauses(tables: Tables): Promise<(agent: string) => boolean> {
  const names = new Set((await pauses.list(tables)).map(({ name }) => name));

  return (agent) => names.has(agent) || names.has(EVERY_AGENT);
}

export async function pause(context: StoreContext, agent?: string): Promise<void> {
  const name = agent === undefined ? EVERY_AGENT : findAgent(context.reload(), agent).name;

  await pauses.put(context.store, sharedKey(name), { at: context.clock.now() });
}

/** Without an agent it ends every pause. */
export async function resume(context: StoreContext, agent?: string): Promise<void> {
  const name = agent === undefined ? undefined : findAgent(context.reload(), agent).name;

  await context.store.transaction(async (tables) => {
    const standing = await pauses.list(tables);

    if (name && standing.some((stateKey) => stateKey.name === EVERY_AGENT)) {
      throw new WatchError("refused", "All agents are paused. Run `watchd resume`, with no name.");
    }

    for (const stateKey of standing.filter((candidate) => !name || candidate.name === name)) {
      await pauses.delete(tables, stateKey);
    }
  });
}
