export type CapabilityErrorCode =
  "bad_argument" | "denied" | "not_found" | "too_large" | "unreadable" | "failed";

/** A refusal or failure that the caller can work around. The message says how. */
export class CapabilityError extends Error {
  override readonly name = "CapabilityError";

  /** `advice` is for a model alone, such as "Do not retry.". What an owner reads is `reason`. */
  constructor(
    readonly code: CapabilityErrorCode,
    readonly reason: string,
    readonly advice?: string,
  ) {
    super(advice ? `${reason} ${advice}` : reason);
  }
}
