import { randomBytes } from "node:crypto";
import type { Button } from "@watch/reporters";
import type { Tables } from "@watch/store";
import type { ActiveRun } from "../run/active-run.js";
import type { Settlement } from "../settle/message.js";
import { defineShelf, shared } from "../state/shelf.js";

const TOKEN_BYTES = 12;

export type Action = "approve" | "reject" | "useful" | "neutral" | "harmful" | "snooze" | "mute";

/** What one message's buttons are about. A press carries only an action and the token of this. */
export interface Subject {
  runId: string;
  /** The exact plan that the message showed. */
  digest?: string;
  agent: string;
  host: string;
  findingKeys: string[];
  createdAt: number;
}

const subjects = defineShelf<Subject>("buttons");

/** No label holds a word from a log or a model. */
export async function createButtons(
  tables: Tables,
  run: ActiveRun,
  { record, changes, plan }: Settlement,
): Promise<Button[][]> {
  const token = randomBytes(TOKEN_BYTES).toString("base64url");
  const button = (label: string, action: Action): Button => ({ label, data: `${action}:${token}` });

  const standing = run.adHoc === "ask" ? [] : changes.filter(({ kind }) => kind !== "resolved");
  const isRatable = !run.adHoc && !plan && (record.funded || standing.length > 0);
  const rows: Button[][] = [];

  if (plan) {
    rows.push([
      { ...button("Approve", "approve"), needsExhibit: true },
      button("Reject", "reject"),
    ]);
  }

  if (isRatable) {
    rows.push([
      button("Useful", "useful"),
      button("Neutral", "neutral"),
      button("Harmful", "harmful"),
    ]);
  }

  if (standing.length === 1) {
    rows.push([button("Snooze 1 day", "snooze"), button("Mute for good", "mute")]);
  } else if (standing.length > 1) {
    rows.push([button(`Snooze these ${standing.length} for 1 day`, "snooze")]);
  }

  if (rows.length > 0 && run.runtime.reporters().length > 0) {
    await subjects.put(tables, shared(token), {
      runId: run.id,
      digest: plan?.digest,
      agent: run.agent.name,
      host: run.place.host,
      findingKeys: standing.map(({ finding }) => finding.key),
      createdAt: run.runtime.clock.now(),
    });
  }

  return rows;
}

export async function readPress(
  tables: Tables,
  data: string,
): Promise<{ action: string; subject: Subject | undefined }> {
  const [action = "", token = ""] = data.split(":");

  return { action, subject: await subjects.get(tables, shared(token)) };
}

export async function deleteButtonsBefore(tables: Tables, at: number): Promise<void> {
  for (const { value, ...place } of await subjects.list(tables)) {
    if (value.createdAt < at) {
      await subjects.delete(tables, place);
    }
  }
}
