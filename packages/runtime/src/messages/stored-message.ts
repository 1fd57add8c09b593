import type { MessageRecord } from "@watch/store";
import { z } from "zod";
import { defineState, parseStored } from "../state/state-table.js";
import type { Outgoing } from "./routing.js";

const progressSchema = z.object({
  pieces: z.record(z.string(), z.unknown()).optional(),
  /** The service itself asked us to wait until then. */
  notBefore: z.number().optional(),
});

export type DeliveryProgress = z.infer<typeof progressSchema>;

const messageSchema: z.ZodType<Outgoing> = z.looseObject({
  title: z.string(),
  markdown: z.string(),
});

export function progressOf({ id, progress }: MessageRecord): DeliveryProgress {
  return parseStored(progressSchema, progress, `message ${id}`);
}

export function bodyOf({ id, body }: MessageRecord): Outgoing {
  return parseStored(messageSchema, body, `message ${id}`);
}

const owedSchema = z.object({
  message: messageSchema,
  runId: z.string().nullable(),
  /** Its copies in the outbox. None, if no channel took it. */
  copyIds: z.array(z.number()),
});

export type Owed = z.infer<typeof owedSchema>;

/** Messages about an incident, an alert or a plan, until they have arrived or their matter is over. */
export const owedMessages = defineState("owed_message", owedSchema);
