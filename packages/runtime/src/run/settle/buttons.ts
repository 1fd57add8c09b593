import { randomBytes } from "node:crypto";
import type { Button } from "@watch/reporters";
import type { Tables } from "@watch/store";
import { type Action, buttonSubjects } from "../../messages/buttons.js";
import type { TrackedFinding } from "../../records/findings/finding.js";
import { sharedKey } from "../../state/state-table.js";
import type { ActiveRun } from "../active-run.js";
import type { Settlement } from "./message.js";

const TOKEN_BYTES = 12;

/** No label holds a word from a log or a model. */
export async function createButtons(
  tables: Tables,
  run: ActiveRun,
  { record, plan }: Pick<Settlement, "record" | "plan">,
  standing: readonly TrackedFinding[] = [],
): Promise<Button[][]> {
  const token = randomBytes(TOKEN_BYTES).toString("base64url");
  const button = (label: string, action: Action): Button => ({ label, data: `${action}:${token}` });

  const isRatable = !run.kind.isOneOff && !plan && (record.funded || standing.length > 0);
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
    rows.push([button("Mute for good", "mute")]);
  }

  if (rows.length > 0) {
    await buttonSubjects.put(tables, sharedKey(token), {
      runId: run.id,
      digest: plan?.digest,
      agent: run.agent.name,
      host: run.stateKey.host,
      findingKeys: standing.map(({ key }) => key),
      createdAt: run.now(),
    });
  }

  return rows;
}
