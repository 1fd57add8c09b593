import type { Tables } from "@watch/store";
import { listPlans, type StoredPlan, savePlan } from "../../records/plans/plan.js";
import { digestOf } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { explanationOf, isUnclear } from "../conclusions.js";

const DIGEST_LENGTH = 32;

/**
 * Whether the model's words are a plan. `finish` says so. An answer without it is one only from an
 * agent that was set a task, as watchd's were: any other explains a finding or answers a question.
 */
function proposesInWords(run: ActiveRun): boolean {
  const { agent, results, kind, resume } = run;

  if (agent.authority !== "propose" || resume || kind.isOneOff) {
    return false;
  }

  return results.finish?.needsApproval ?? (isUnclear(run) && !agent.probe);
}

/** The recorded calls, or else words that propose something. */
export function draftPlan(run: ActiveRun): StoredPlan | undefined {
  const { agent, results, project } = run;
  const calls = results.plannedCalls;

  if (calls.length === 0 && !proposesInWords(run)) {
    return undefined;
  }

  const explanation = explanationOf(run) || (results.probe?.report ?? "");
  const conversation = calls.length === 0 ? results.thought?.conversation : undefined;
  const content = calls.map(({ name, args, fingerprint }) => [name, args, fingerprint]);
  const createdAt = run.now();

  return {
    runId: run.id,
    agent: agent.name,
    host: run.host,
    state: "pending",
    digest: digestOf(
      [agent.hash, agent.goal?.hash, calls.length > 0 ? content : explanation],
      DIGEST_LENGTH,
    ),
    createdAt,
    expiresAt: createdAt + project.settings.planTtlMs,
    explanation,
    calls,
    format: 2,
    agentHash: agent.hash,
    goalHash: agent.goal?.hash ?? null,
    conversation,
    liveTools: conversation?.engine === "claude-code" ? agent.claudeTools : [],
  };
}

/**
 * Stores the plan, unless the same one waits already: then it gives that twin.
 * A scheduled run does not ask again for what the owner has lately rejected, either.
 */
export async function queuePlan(
  tables: Tables,
  run: ActiveRun,
  plan: StoredPlan,
): Promise<StoredPlan | undefined> {
  const { agent, digest, createdAt } = plan;

  // An agent that roams would otherwise propose the same plan once from each host.
  const host = run.agent.host === "any" ? undefined : plan.host;
  const waiting = await listPlans(tables, { state: "pending", agent, host });
  const queued = await listPlans(tables, { state: "queued", agent, host });
  const rejected = run.kind.isUnattended
    ? await listPlans(tables, { state: "rejected", agent, host })
    : [];
  const twin = [...waiting, ...queued, ...rejected].find(
    (other) => other.digest === digest && other.expiresAt > createdAt,
  );

  if (!twin) {
    await savePlan(tables, plan);
  }

  return twin;
}
