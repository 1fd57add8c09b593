import { endSpentBudgets } from "../budget/holds.js";
import type { MessageContext } from "../messages/context.js";
import type { Agent } from "../project/agent.js";
import { adHocAgent } from "../project/find-agent.js";
import { type ModelContext, modelsFor } from "../project/models.js";
import { standingConditions } from "../records/alerts/conditions.js";
import { AGENT_KINDS, fileCondition, parseCondition } from "../records/alerts/kinds.js";
import { announce, type Notices } from "../records/alerts/notices.js";
import { SHARED } from "../state/state-table.js";

function mayUse(context: ModelContext, agent: Agent, provider: string): boolean {
  try {
    return modelsFor(context, agent)[0]?.provider === provider;
  } catch {
    // Its key is missing, which leaves open what it will use.
    return true;
  }
}

/** Whether the agent, provider or channel that a condition is about is still there to end it. */
function hasSubject(
  context: MessageContext & ModelContext,
  kind: string,
  subject: string,
): boolean {
  const project = context.project();

  if (kind === "outage") {
    // It stands for the built-in agents, which use the project's own model.
    const builtIn = adHocAgent(project, "ask", "Any task.");

    return [...project.agents, builtIn].some((agent) => mayUse(context, agent, subject));
  }

  if (kind === "listening") {
    return context.reporters().some(({ name }) => name === subject);
  }

  return (
    !AGENT_KINDS.some((agentKind) => agentKind === kind) ||
    subject === "health" ||
    project.agents.some(({ name }) => name === subject) ||
    project.problems.some(({ agent }) => agent === subject)
  );
}

async function reportFiles(
  context: MessageContext & ModelContext,
  notices: Notices,
): Promise<void> {
  const { tables } = notices;
  const { problems } = context.project();

  for (const { file, message, agent } of problems) {
    const consequence = agent
      ? `The agent ${agent} does not run until its file loads.`
      : "A file does not load.";

    await notices.raise(fileCondition(context.host, file), { text: `${consequence} ${message}` });
  }

  const brokenFiles = new Set(problems.map(({ file }) => file));

  for (const condition of await standingConditions(tables)) {
    const { kind, subject } = parseCondition(condition);
    const isOurs =
      condition.host === context.host ||
      (condition.host === SHARED && context.store.kind === "sqlite");

    if (isOurs && kind === "file" && !brokenFiles.has(subject)) {
      await notices.end(condition, `${subject} no longer has a problem.`);
    }

    if (isOurs && !hasSubject(context, kind, subject)) {
      await notices.end(condition, `${subject} has been removed, and its alert with it.`);
    }
  }
}

/** Announces the files that do not load, and the end of any alert whose subject has gone. */
export async function reportProjectTroubles(context: MessageContext & ModelContext): Promise<void> {
  const hasTrouble =
    context.project().problems.length > 0 || (await standingConditions(context.store)).length > 0;

  if (hasTrouble) {
    await announce(context, async (notices) => {
      await reportFiles(context, notices);
      await endSpentBudgets(notices);
    });
  }
}
