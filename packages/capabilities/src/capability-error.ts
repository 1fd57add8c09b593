export type CapabilityErrorCode =
  "bad_argument" | "denied" | "not_found" | "too_large" | "unreadable" | "failed";

/** A refusal or failure that the caller can work around. The message says how. */
export class CapabilityError extends Error {
  override readonly name = "CapabilityError";

  constructor(
    readonly code: CapabilityErrorCode,
    message: string,
  ) {
    super(message);
  }
}
