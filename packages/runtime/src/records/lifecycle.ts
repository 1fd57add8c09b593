import { z } from "zod";
import { formatDuration } from "../project/duration.js";
import { HOUR_MS, MINUTE_MS } from "../util/clock.js";

// Open, remind, flap and end, for incidents and alerts alike. `isOpen` is always the truth.
// Flapping delays only good news, so the owner never believes that a lasting outage is over.

/** It flaps once it has come back this often in a row. */
const FLAPPING_RELAPSES = 2;

/** A flapping problem is over once it has stayed away this many times longer than ever before. */
const STEADY = { factor: 3, minMs: 2 * MINUTE_MS, maxMs: 2 * HOUR_MS };

/** A flapping problem that stays this long is told again. */
const LASTING_MS = 10 * MINUTE_MS;

export const lifecycleSchema = z.object({
  isOpen: z.boolean(),
  /** When it last opened or ended. */
  changedAt: z.number(),
  /** The last that the owner heard is that it is open. */
  isToldOpen: z.boolean(),
  toldAt: z.number().optional(),
  relapses: z.number(),
  /** How long it must stay away before its end is told. */
  steadyMs: z.number(),
});

export type Lifecycle = z.infer<typeof lifecycleSchema>;

export type News = "opened" | "reminder" | "resolved";

export function begin(before: Lifecycle | undefined, now: number): Lifecycle {
  if (before?.isOpen) {
    return before;
  }

  const fresh = { isOpen: true, changedAt: now, isToldOpen: false, relapses: 0, steadyMs: 0 };

  if (!before || now - before.changedAt >= STEADY.maxMs) {
    return fresh;
  }

  const relapses = before.relapses + Number(before.toldAt !== undefined);
  const neededMs = Math.max(
    STEADY.factor * (now - before.changedAt),
    STEADY.minMs,
    before.steadyMs,
  );
  const steadyMs = relapses >= FLAPPING_RELAPSES ? Math.min(neededMs, STEADY.maxMs) : 0;

  return { ...before, isOpen: true, changedAt: now, relapses, steadyMs };
}

export function end(lifecycle: Lifecycle, now: number): Lifecycle {
  return lifecycle.isOpen ? { ...lifecycle, isOpen: false, changedAt: now } : lifecycle;
}

/** What the owner should hear now. Without `remindMs`, nothing is repeated for its age alone. */
export function newsOf(
  lifecycle: Lifecycle,
  now: number,
  remindMs = Number.POSITIVE_INFINITY,
): News | undefined {
  const { isOpen, isToldOpen, changedAt, toldAt = 0, steadyMs } = lifecycle;

  if (!isOpen) {
    // A clock that was set back must not keep it from ending.
    return isToldOpen && Math.abs(now - changedAt) >= steadyMs ? "resolved" : undefined;
  }

  if (!isToldOpen) {
    return "opened";
  }

  const isBackToStay =
    toldAt < changedAt &&
    now - changedAt >= Math.min(steadyMs, LASTING_MS) &&
    now - toldAt >= steadyMs;

  return isBackToStay || now - toldAt >= remindMs ? "reminder" : undefined;
}

export function markTold(lifecycle: Lifecycle, now: number): Lifecycle {
  return { ...lifecycle, isToldOpen: lifecycle.isOpen, toldAt: now };
}

/** Tells the owner why the next news will be late. */
export function describeFlapping({ steadyMs }: Lifecycle): string | undefined {
  return steadyMs > 0
    ? `It keeps coming and going, so its end is told only after ${formatDuration(steadyMs)} without it.`
    : undefined;
}
