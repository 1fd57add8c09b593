import type { ModelChoice } from "../../project/settings.js";
import type { Assignment, Thought } from "../engine.js";

export async function thinkWithClaude(
  { model }: ModelChoice,
  _assignment: Assignment,
  _turnsTaken: number,
): Promise<Thought> {
  const error = "This build has no claude-code engine. Name another provider.";

  return { ending: "failed", text: "", error, model, turns: 0 };
}
