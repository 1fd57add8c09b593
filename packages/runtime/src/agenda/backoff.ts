import type { Agent } from "../project/agent.js";
import type { Streak } from "../state/agent-state.js";
import { typicalGapMs } from "./schedule.js";

/** One failure costs no slot. From the second on, the wait doubles up to `longestWaitMs`. */
export function retryAt(
  { schedule, hash }: Agent,
  streak: Streak | undefined,
  longestWaitMs: number,
): number {
  if (!schedule || !streak || streak.count < 2 || streak.revision !== hash) {
    return 0;
  }

  const gapMs = typicalGapMs(schedule, streak.lastAt);

  return (
    streak.lastAt + Math.min(gapMs * 2 ** (streak.count - 1), Math.max(longestWaitMs, 2 * gapMs))
  );
}
