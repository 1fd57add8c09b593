import { z } from "zod";
import { readOfferedSlot, type Slot } from "../../agenda/agenda.js";
import { homes } from "../../agenda/homes.js";
import { admit } from "../../budget/admission.js";
import type { BudgetContext } from "../../budget/context.js";
import type { MessageContext } from "../../messages/context.js";
import type { Agent } from "../../project/agent.js";
import type { StoreContext } from "../../state/context.js";
import { defineState, sharedKey } from "../../state/state-table.js";
import { MINUTE_MS } from "../../util/clock.js";
import { shorten } from "../../util/text.js";

/** A refusal stands for as long as its job keeps coming. */
export const REFUSAL_TERM_MS = 5 * MINUTE_MS;

const MAX_NAME_CHARS = 200;

export const refusals = defineState("refusal", z.object({ reason: z.string(), at: z.number() }));

/** Its message says why, as the end of a sentence. */
class Refusal extends Error {}

async function requireAllowedHere(context: StoreContext, { name, host }: Agent): Promise<void> {
  if (host && ![context.host, "all", "any"].includes(host)) {
    throw new Refusal(`its file there pins it to ${host}`);
  }

  if (!host) {
    const home = await homes.get(context.store, sharedKey(name));

    if (![home?.host, home?.standIn].includes(context.host)) {
      throw new Refusal("its file there has no `host`, so it stays with its scheduler");
    }
  }
}

/** Only the name comes from the job. What it means is for this host's own files to say. */
async function slotOf(context: StoreContext, name: string): Promise<Slot> {
  const { agents, problems } = context.project();
  const agent = agents.find((one) => one.name === name);

  if (!agent) {
    const isBroken = problems.some((problem) => problem.agent === name);

    throw new Refusal(isBroken ? "its file there does not load" : "it has no file there");
  }

  await requireAllowedHere(context, agent);

  if (!agent.schedule) {
    throw new Refusal("its file there has no schedule");
  }

  const slot = await readOfferedSlot(context, agent, agent.schedule);

  if (!slot) {
    throw new Refusal("no scheduler has it on the `host` that its file there names");
  }

  return slot;
}

async function slotOrRefusal(context: StoreContext, name: string): Promise<Slot | Refusal> {
  try {
    return await slotOf(context, name);
  } catch (error) {
    if (error instanceof Refusal) {
      return error;
    }

    throw error;
  }
}

async function noteRefusal(context: MessageContext, name: string, reason: string): Promise<void> {
  const { store, host, clock } = context;
  const stateKey = { host, name: shorten(name, MAX_NAME_CHARS) };

  if ((await refusals.get(store, stateKey))?.reason !== reason) {
    context.emit({ type: "notice", text: `${host} refuses to run ${stateKey.name}: ${reason}.` });
  }

  await refusals.put(store, stateKey, { reason, at: clock.now() });
}

/** Gives false when the job is refused. One whose slot is not due any more is only spent. */
export async function takeJob(
  context: BudgetContext,
  name: string,
  run: (slot: Slot) => Promise<void>,
): Promise<boolean> {
  const slot = await slotOrRefusal(context, name);

  if (slot instanceof Refusal) {
    await noteRefusal(context, name, slot.message);

    return false;
  }

  const isDue = !slot.isPaused && slot.dueAt <= context.clock.now();

  if (isDue && (await admit(context, [slot])).length > 0) {
    await run(slot);
  }

  return true;
}

/** Withdraws this host's refusals that have lapsed, or whose cause has been put right. */
export async function reviewRefusals(context: StoreContext): Promise<void> {
  const { store, host, clock } = context;

  for (const refusal of await refusals.list(store, host)) {
    const hasLapsed = clock.now() - refusal.value.at > REFUSAL_TERM_MS;

    if (hasLapsed || !((await slotOrRefusal(context, refusal.name)) instanceof Refusal)) {
      await refusals.delete(store, refusal);
    }
  }
}
