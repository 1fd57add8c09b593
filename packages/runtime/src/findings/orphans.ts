import type { Tables } from "@watch/store";
import { DAY_MS } from "../clock.js";
import type { Runtime } from "../runtime.js";
import { fromRecord, saveFinding } from "./finding.js";

/** These run without a file. */
const BUILT_IN_AGENTS = ["health", "lua"];

/** No run will ever close what a removed agent left open. A day allows for a file being moved. */
export async function resolveOrphanedFindings(runtime: Runtime, tables: Tables): Promise<void> {
  const { host, clock } = runtime;
  const { agents, problems } = runtime.project();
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
      const resolved = { ...finding, state: "resolved" as const, changedAt: now };

      await saveFinding(tables, { host, name: record.agent }, resolved);
    }
  }
}
