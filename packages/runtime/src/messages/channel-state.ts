import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, sharedKey } from "../state/state-table.js";
import type { MessageContext } from "./context.js";

/** A channel is failing from an attempt that reached nobody until one that reaches somebody. */
const failures = defineState("failing_channel", z.object({ messageId: z.number() }));

/** Each with the newest message that it failed to take. */
export async function failingChannels(
  tables: Tables,
): Promise<{ channel: string; messageId: number }[]> {
  return (await failures.list(tables)).map(({ name, value }) => ({ channel: name, ...value }));
}

export async function markFailing(tables: Tables, channel: string, id: number): Promise<void> {
  const before = await failures.get(tables, sharedKey(channel));

  await failures.put(tables, sharedKey(channel), {
    messageId: Math.max(id, before?.messageId ?? 0),
  });
}

export function markWorking(tables: Tables, channel: string): Promise<void> {
  return failures.delete(tables, sharedKey(channel));
}

/** There are channels, and every one is failing: nothing that Watch finds would be heard. */
export async function isCutOff({ store, reporters }: MessageContext): Promise<boolean> {
  const failing = (await failingChannels(store)).map(({ channel }) => channel);

  return reporters().length > 0 && reporters().every(({ name }) => failing.includes(name));
}
