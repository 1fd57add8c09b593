import type { Tables } from "@watch/store";
import type { StoreContext } from "../../state/context.js";
import { DAY_MS } from "../../util/clock.js";
import { fromRecord, saveChanges } from "./finding.js";
import { resolved } from "./resolve.js";

/** These run without a file. */
const BUILT_IN_AGENTS = ["health", "lua"];

/** No run will ever close what a removed agent left open. A day allows for a file being moved. */
export async function resolveOrphanedFindings(
  context: StoreContext,
  tables: Tables,
): Promise<void> {
  const { host, clock } = context;
  const { agents, problems } = context.project();
  const now = clock.now();

  const present = new Set([
    ...BUILT_IN_AGENTS,
    ...agents.map(({ name }) => name),
    ...problems.map(({ agent }) => agent),
  ]);

  for (const record of await tables.findings.list({ host, states: ["open"] })) {
    const finding = fromRecord(record);
    const isFromRun = finding.runId !== null;

    if (isFromRun && !present.has(record.agent) && now - finding.lastSeenAt >= DAY_MS) {
      await saveChanges(tables, [{ kind: "retired", finding: resolved(finding, now) }], now);
    }
  }
}
