import type { Ending } from "./engine.js";

/** Ends one model's work. Its message is for the owner, and is masked where it is caught. */
export class ModelFailure extends Error {
  override readonly name = "ModelFailure";

  constructor(
    readonly ending: Extract<Ending, "out_of_budget" | "unavailable" | "failed">,
    message: string,
  ) {
    super(message);
  }
}
