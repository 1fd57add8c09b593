/** `unavailable` may pass (a lost connection, a held lock, a full disk); the others do not. */
export type StoreErrorCode = "unavailable" | "newer_format" | "unusable";

export class StoreError extends Error {
  override readonly name = "StoreError";

  constructor(
    readonly code: StoreErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
