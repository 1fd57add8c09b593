import type { Conversation } from "@watch/engine";
import type { PlanRecord, Tables } from "@watch/store";
import { isoTime, plural, shorten } from "../text.js";
import type { Plan, PlanCall } from "../views/run.js";

const MAX_CALL_LABEL_CHARS = 80;

export interface PlannedCall extends PlanCall {
  /** The call's target, as it was when the preview was made. */
  fingerprint?: string;
}

/** `queued` is approved, and waits for the host that proposed it. */
export type PlanState = "pending" | "queued" | "approved" | "rejected" | "superseded" | "expired";

export interface StoredPlan extends Omit<PlanRecord, "state" | "body"> {
  state: PlanState;
  explanation: string;
  calls: PlannedCall[];
  agentHash: string;
  goalHash: string | null;
  /** Kept only while a plan that is only prose waits. */
  conversation?: Conversation;
  /** Claude Code's own tools, which approving such a plan switches on. */
  liveTools: readonly string[];
  decidedBy?: string;
  executionId?: string;
}

function fromRecord({ body, ...record }: PlanRecord): StoredPlan {
  return { ...(body as object), ...record } as StoredPlan;
}

export async function loadPlan(tables: Tables, runId: string): Promise<StoredPlan | undefined> {
  const record = await tables.plans.get(runId);

  return record && fromRecord(record);
}

export async function listPlans(
  tables: Tables,
  filter: { state: PlanState; agent?: string; host?: string },
): Promise<StoredPlan[]> {
  return (await tables.plans.list(filter)).map(fromRecord);
}

export function savePlan(tables: Tables, plan: StoredPlan): Promise<void> {
  const { runId, agent, host, state, digest, createdAt, expiresAt, ...body } = plan;

  return tables.plans.put({ runId, agent, host, state, digest, createdAt, expiresAt, body });
}

/** Moves a plan, and the run that proposed it, out of `pending`. Inside a transaction. */
export async function closePlan(
  tables: Tables,
  plan: StoredPlan,
  state: Exclude<PlanState, "pending">,
  reason: string | null = null,
): Promise<void> {
  const isQueued = state === "queued";

  await savePlan(tables, {
    ...plan,
    state,
    conversation: isQueued ? plan.conversation : undefined,
  });
  await tables.runs.update(plan.runId, { status: isQueued ? "approved" : state, error: reason });
}

export function describeEffect({ calls, liveTools }: StoredPlan): string {
  if (calls.length > 0) {
    return `Approving runs exactly ${plural(calls.length, "call")}, once, with no model involved.`;
  }

  if (liveTools.length > 0) {
    return (
      `Approving resumes the model with Claude Code's own tools live (${liveTools.join(", ")}). ` +
      "They act at once, outside Watch's guards, and may do more than the plan says."
    );
  }

  return "Approving resumes the model. Any action comes back as exact calls to approve.";
}

const PROGRESS_WORDS: Record<PlanCall["state"], string> = {
  waiting: "did not run",
  started: "was started, and may or may not have taken effect",
  done: "ran",
  failed: "failed",
};

export function describeProgress(calls: readonly PlanCall[]): string {
  const sentences = calls.map(({ name, format, preview, args, state }, index) => {
    const subject = format === "command" ? preview : (args.path ?? args.title ?? "");
    const label = shorten(`${name} ${subject}`.trim(), MAX_CALL_LABEL_CHARS);

    return `Call ${index + 1} (${label}) ${PROGRESS_WORDS[state]}.`;
  });

  return sentences.join(" ");
}

export function toPlan(plan: StoredPlan): Plan {
  return {
    explanation: plan.explanation,
    calls: plan.calls.map(({ fingerprint: _fingerprint, ...call }) => call),
    digest: plan.digest,
    effect: describeEffect(plan),
    live_tools: plan.calls.length > 0 ? [] : [...plan.liveTools],
    expires_at: isoTime(plan.expiresAt),
    decided_by: plan.decidedBy ?? null,
    execution_id: plan.executionId ?? null,
  };
}

/** All that approving agrees to, for a channel to show to the character. */
export function exhibitOf({ calls, explanation }: StoredPlan): { title: string; text: string } {
  if (calls.length === 0) {
    return { title: "The plan, in the model's words", text: explanation };
  }

  const described = calls.map(
    ({ name, preview }, index) => `${index + 1}. ${name}\n${preview.trimEnd()}`,
  );

  return { title: `The plan: ${plural(calls.length, "call")}`, text: described.join("\n\n") };
}
