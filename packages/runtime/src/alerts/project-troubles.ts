import { endSpentBudgets } from "../portfolio/holds.js";
import type { Agent } from "../project/agent.js";
import { adHocAgent } from "../project/find-agent.js";
import { modelsFor } from "../run/models.js";
import type { Runtime } from "../runtime.js";
import { SHARED } from "../state/shelf.js";
import { standingConditions } from "./conditions.js";
import { AGENT_KINDS, fileCondition, parseCondition } from "./kinds.js";
import { announce, type Notices } from "./notices.js";

function mayUse(runtime: Runtime, agent: Agent, provider: string): boolean {
  try {
    return modelsFor(runtime, agent)[0]?.provider === provider;
  } catch {
    // Its key is missing, which leaves open what it will use.
    return true;
  }
}

/** Whether the agent, provider or channel that a condition is about is still there to end it. */
function hasSubject(runtime: Runtime, kind: string, subject: string): boolean {
  const project = runtime.project();

  if (kind === "outage") {
    // It stands for the built-in agents, which use the project's own model.
    const builtIn = adHocAgent(project, "ask", "Any task.");

    return [...project.agents, builtIn].some((agent) => mayUse(runtime, agent, subject));
  }

  if (kind === "listening") {
    return runtime.reporters().some(({ name }) => name === subject);
  }

  return (
    !AGENT_KINDS.some((agentKind) => agentKind === kind) ||
    subject === "health" ||
    project.agents.some(({ name }) => name === subject) ||
    project.problems.some(({ agent }) => agent === subject)
  );
}

async function reportFiles(notices: Notices): Promise<void> {
  const { runtime, tables } = notices;
  const { problems } = runtime.project();

  for (const { file, message, agent } of problems) {
    const consequence = agent
      ? `The agent ${agent} does not run until its file loads.`
      : "A file does not load.";

    await notices.raise(fileCondition(runtime.host, file), { text: `${consequence} ${message}` });
  }

  const brokenFiles = new Set(problems.map(({ file }) => file));

  for (const condition of await standingConditions(tables)) {
    const { kind, subject } = parseCondition(condition);
    const isOurs =
      condition.host === runtime.host ||
      (condition.host === SHARED && runtime.store.kind === "sqlite");

    if (isOurs && kind === "file" && !brokenFiles.has(subject)) {
      await notices.end(condition, `${subject} no longer has a problem.`);
    }

    if (isOurs && !hasSubject(runtime, kind, subject)) {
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
