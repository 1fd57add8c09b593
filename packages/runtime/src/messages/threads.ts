import type { MessageRef } from "@watch/reporters";
import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, sharedKey } from "../state/state-table.js";
import type { Outgoing } from "./routing.js";

/** For an incident on a channel: each recipient's first message, which later ones reply to. */
const threads = defineState(
  "thread",
  z.object({ firstIds: z.record(z.string(), z.string()), at: z.number() }),
);

/** The incident that a sent message is about, for when the owner replies to it. */
const sentMessages = defineState(
  "sent_message",
  z.object({ incident: z.string(), at: z.number() }),
);

export async function threadOf(
  tables: Tables,
  channel: string,
  incident: string,
): Promise<Record<string, string> | undefined> {
  return (await threads.get(tables, sharedKey(`${channel}:${incident}`)))?.firstIds;
}

export async function incidentOfMessage(
  tables: Tables,
  channel: string,
  messageId: string,
): Promise<string | undefined> {
  return (await sentMessages.get(tables, sharedKey(`${channel}:${messageId}`)))?.incident;
}

export async function noteSent(
  tables: Tables,
  { incident, question }: Outgoing,
  { channel, recipient, messageId, at }: MessageRef & { channel: string; at: number },
): Promise<void> {
  const about = incident?.id ?? question?.incident;

  if (about) {
    await sentMessages.put(tables, sharedKey(`${channel}:${messageId}`), { incident: about, at });
  }

  if (incident) {
    const firstIds = { [recipient]: messageId, ...(await threadOf(tables, channel, incident.id)) };

    await threads.put(tables, sharedKey(`${channel}:${incident.id}`), { firstIds, at });
  }
}

export async function deleteThreadsBefore(tables: Tables, at: number): Promise<void> {
  for (const table of [threads, sentMessages]) {
    for (const { value, ...stateKey } of await table.list(tables)) {
      if (value.at < at) {
        await table.delete(tables, stateKey);
      }
    }
  }
}
