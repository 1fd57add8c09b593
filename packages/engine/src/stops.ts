import type { Thought } from "./engine.js";
import { plural } from "./text.js";

/** How thinking ended, in the same words for both engines. */
export type Stop = Pick<Thought, "ending" | "error">;

export const ABORTED: Stop = {
  ending: "aborted",
  error: "The run was stopped before the model had finished.",
};

export const LAST_STEP_NOTICE =
  "This is your last step, and no more calls will run. Report now, in plain text: " +
  "what you found, and what you did not get to check.";

export function outOfSteps(maxTurns: number): Stop {
  return {
    ending: "out_of_steps",
    error: `Out of steps after ${plural(maxTurns, "turn")}. Raise max_turns to allow more.`,
  };
}
