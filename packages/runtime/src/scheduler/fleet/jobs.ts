import { MINUTE_MS } from "../../clock.js";
import type { Agent } from "../../project/agent.js";
import type { Runtime } from "../../runtime.js";
import { defineShelf, shared } from "../../state/shelf.js";
import { shorten } from "../../text.js";
import { admit } from "../admission.js";
import { readOfferedSlot, type Slot } from "../agenda.js";
import { homes } from "./homes.js";

/** A refusal stands for as long as its job keeps coming. */
export const REFUSAL_TERM_MS = 5 * MINUTE_MS;

const MAX_NAME_CHARS = 200;

export const refusals = defineShelf<{ reason: string; at: number }>("refusal");

/** Its message says why, as the end of a sentence. */
class Refusal extends Error {}

async function requireAllowedHere(runtime: Runtime, { name, host }: Agent): Promise<void> {
  if (host && ![runtime.host, "all", "any"].includes(host)) {
    throw new Refusal(`its file there pins it to ${host}`);
  }

  if (!host) {
    const home = await homes.get(runtime.store, shared(name));

    if (![home?.host, home?.standIn].includes(runtime.host)) {
      throw new Refusal("its file there has no `host`, so it stays with its scheduler");
    }
  }
}

/** Only the name comes from the job. What it means is for this host's own files to say. */
async function slotOf(runtime: Runtime, name: string): Promise<Slot> {
  const { agents, problems } = runtime.project();
  const agent = agents.find((one) => one.name === name);

  if (!agent) {
    const isBroken = problems.some((problem) => problem.agent === name);

    throw new Refusal(isBroken ? "its file there does not load" : "it has no file there");
  }

  await requireAllowedHere(runtime, agent);

  if (!agent.schedule) {
    throw new Refusal("its file there has no schedule");
  }

  const slot = await readOfferedSlot(runtime, agent, agent.schedule);

  if (!slot) {
    throw new Refusal("no scheduler has it on the `host` that its file there names");
  }

  return slot;
}

async function slotOrRefusal(runtime: Runtime, name: string): Promise<Slot | Refusal> {
  try {
    return await slotOf(runtime, name);
  } catch (error) {
    if (error instanceof Refusal) {
      return error;
    }

    throw error;
  }
}

async function noteRefusal(runtime: Runtime, name: string, reason: string): Promise<void> {
  const { store, host, clock } = runtime;
  const place = { host, name: shorten(name, MAX_NAME_CHARS) };

  if ((await refusals.get(store, place))?.reason !== reason) {
    runtime.emit({ type: "notice", text: `${host} refuses to run ${place.name}: ${reason}.` });
  }

  await refusals.put(store, place, { reason, at: clock.now() });
}

/** Gives false when the job is refused. One whose slot is not due any more is only spent. */
export async function takeJob(
  runtime: Runtime,
  name: string,
  run: (slot: Slot) => Promise<void>,
): Promise<boolean> {
  const slot = await slotOrRefusal(runtime, name);

  if (slot instanceof Refusal) {
    await noteRefusal(runtime, name, slot.message);

    return false;
  }

  const isDue = !slot.isPaused && slot.dueAt <= runtime.clock.now();

  if (isDue && (await admit(runtime, [slot])).length > 0) {
    await run(slot);
  }

  return true;
}

/** Withdraws this host's refusals that have lapsed, or whose cause has been put right. */
export async function reviewRefusals(runtime: Runtime): Promise<void> {
  const { store, host, clock } = runtime;

  for (const refusal of await refusals.list(store, host)) {
    const hasLapsed = clock.now() - refusal.value.at > REFUSAL_TERM_MS;

    if (hasLapsed || !((await slotOrRefusal(runtime, refusal.name)) instanceof Refusal)) {
      await refusals.delete(store, refusal);
    }
  }
}
