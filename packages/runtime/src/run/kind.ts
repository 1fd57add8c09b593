import type { Trigger } from "../contracts/run.js";

/** What sets one kind of run apart. Stages ask these questions, and never which kind it is. */
export interface RunKind {
  /** As it is recorded. */
  trigger: Trigger;
  /** Nobody waits for it: the allocator rules on it, and it speaks only if it has news. */
  isUnattended: boolean;
  /** No agent's file is behind it: it may overlap others, raises no alert and is not rated. */
  isOneOff: boolean;
  /** Its findings and cursors last until the next run. */
  keepsFindings: boolean;
  carriesOutPlan: boolean;
}

const manual: RunKind = {
  trigger: "manual",
  isUnattended: false,
  isOneOff: false,
  keepsFindings: true,
  carriesOutPlan: false,
};

export const RUN_KINDS = {
  manual,
  scheduled: { ...manual, trigger: "schedule", isUnattended: true },
  approval: { ...manual, trigger: "approval", carriesOutPlan: true },
  lua: { ...manual, isOneOff: true },
  ask: { ...manual, isOneOff: true, keepsFindings: false },
} satisfies Record<string, RunKind>;
