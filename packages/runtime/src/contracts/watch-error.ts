/** `usage` and `settings` are the caller's to correct. `refused` is a no from a rule or a lock. */
export type WatchErrorCode = "usage" | "settings" | "refused";

/** A failure whose message is whole and fit to show to the owner, without a stack trace. */
export class WatchError extends Error {
  override readonly name = "WatchError";

  constructor(
    readonly code: WatchErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
