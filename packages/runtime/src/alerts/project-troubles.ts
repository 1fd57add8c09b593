import { endSpentBudgets } from "../portfolio/holds.js";
import type { Runtime } from "../runtime.js";
import { SHARED } from "../state/shelf.js";
import { standingConditions } from "./conditions.js";
import { AGENT_KINDS, fileCondition, parseCondition } from "./kinds.js";
import { announce, type Notices } from "./notices.js";

async function reportFiles(notices: Notices): Promise<void> {
  const { runtime, tables } = notices;
  const { problems, agents } = runtime.project();

  for (const { file, message, agent } of problems) {
    const consequence = agent
      ? `The agent ${agent} does not run until its file loads.`
      : "A file does not load.";

    await notices.raise(fileCondition(runtime.host, file), { text: `${consequence} ${message}` });
  }

  const brokenFiles = new Set(problems.map(({ file }) => file));
  const knownAgents = new Set([
    "health",
    ...agents.map(({ name }) => name),
    ...problems.map(({ agent }) => agent),
  ]);

  for (const condition of await standingConditions(tables)) {
    const { kind, subject } = parseCondition(condition);
    const isOurs =
      condition.host === runtime.host ||
      (condition.host === SHARED && runtime.store.kind === "sqlite");

    if (isOurs && kind === "file" && !brokenFiles.has(subject)) {
      await notices.end(condition, `${subject} no longer has a problem.`);
    }

    if (
      isOurs &&
      AGENT_KINDS.some((agentKind) => agentKind === kind) &&
      !knownAgents.has(subject)
    ) {
      await notices.end(condition, `${subject} has been removed, and its alert with it.`);
    }
  }
}

/** Announces the files that do not load, and the end of any alert whose subject has gone. */
export async function reportProjectTroubles(runtime: Runtime): Promise<void> {
  const hasTrouble =
    runtime.project().problems.length > 0 || (await standingConditions(runtime.store)).length > 0;

  if (hasTrouble) {
    await announce(runtime, async (notices) => {
      await reportFiles(notices);
      await endSpentBudgets(notices);
    });
  }
}
