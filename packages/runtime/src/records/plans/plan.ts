import type { Conversation } from "@watch/engine";
import type { PlanRecord, Tables } from "@watch/store";
import { z } from "zod";
import type { Plan, PlanCall } from "../../contracts/run.js";
import { parseStored } from "../../state/state-table.js";
import { isoTime, plural, shorten } from "../../util/text.js";

const MAX_CALL_LABEL_CHARS = 80;

const plannedCallSchema = z.object({
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  format: z.enum(["command", "diff", "json"]),
  preview: z.string(),
  state: z.enum(["waiting", "started", "done", "failed"]),
  result: z.string().optional(),
  /** The call's target, as it was when the preview was made. */
  fingerprint: z.string().optional(),
});

const planSchema = z.object({
  /** `queued` is approved, and waits for the host that proposed it. */
  state: z.enum(["pending", "queued", "approved", "rejected", "superseded", "expired"]),
  explanation: z.string(),
  calls: z.array(plannedCallSchema),
  /** The store's format when it was proposed. */
  format: z.number().default(1),
  agentHash: z.string(),
  goalHash: z.string().nullable(),
  /** Kept only while a plan that is only prose waits. Only the engine reads it. */
  conversation: z.custom<Conversation>().optional(),
  /** Claude Code's own tools, which approving such a plan switches on. */
  liveTools: z.array(z.string()).readonly(),
  decidedBy: z.string().optional(),
  executionId: z.string().optional(),
});

export type PlannedCall = z.infer<typeof plannedCallSchema>;
export type StoredPlan = Omit<PlanRecord, "state" | "body"> & z.infer<typeof planSchema>;
export type PlanState = StoredPlan["state"];

function fromRecord({ body, state, ...record }: PlanRecord): StoredPlan {
  return {
    ...record,
    ...parseStored(planSchema, Object.assign({ state }, body), `plan ${record.runId}`),
  };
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
    const subject = format === "command" ? preview : (args.path ?? args.title ?? args.name ?? "");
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
    ({ name, preview }, index) => `${index + 1}. ${name}\n${preview.replace(/\n$/, "")}`,
  );

  return { title: `The plan: ${plural(calls.length, "call")}`, text: described.join("\n\n") };
}

/** A plan that waits is kept, however old. */
export async function deleteDecidedPlansBefore({ plans }: Tables, at: number): Promise<void> {
  for (const state of ["approved", "rejected", "superseded", "expired"] satisfies PlanState[]) {
    await plans.deleteBefore(state, at);
  }
}
