import type { Button } from "@watch/reporters";
import type { Tables } from "@watch/store";
import { z } from "zod";
import { defineState, sharedKey } from "../state/state-table.js";

export type Action = "approve" | "reject" | "useful" | "neutral" | "harmful" | "snooze" | "mute";

/** These carry the incident's id in place of a token. */
export type IncidentAction = "ack" | "snooze_incident";

export function incidentButtons(id: number): Button[] {
  const button = (label: string, action: IncidentAction) => ({ label, data: `${action}:${id}` });

  return [button("Ack", "ack"), button("Snooze 1 day", "snooze_incident")];
}

/** What one message's buttons are about. A press carries only an action and the token of this. */
const subjectSchema = z.object({
  runId: z.string(),
  /** The exact plan that the message showed. */
  digest: z.string().optional(),
  agent: z.string(),
  host: z.string(),
  findingKeys: z.array(z.string()),
  createdAt: z.number(),
});

export type Subject = z.infer<typeof subjectSchema>;

export const buttonSubjects = defineState("buttons", subjectSchema);

export async function readPress(
  tables: Tables,
  data: string,
): Promise<{ action: string; subject: Subject | undefined }> {
  const [action = "", token = ""] = data.split(":");

  return { action, subject: await buttonSubjects.get(tables, sharedKey(token)) };
}

export async function deleteButtonsBefore(tables: Tables, at: number): Promise<void> {
  for (const { value, ...stateKey } of await buttonSubjects.list(tables)) {
    if (value.createdAt < at) {
      await buttonSubjects.delete(tables, stateKey);
    }
  }
}
