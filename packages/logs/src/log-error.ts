/** A request that cannot be answered. The message says why. */
export class LogError extends Error {
  override readonly name = "LogError";

  constructor(
    readonly code: "bad_argument" | "unreadable",
    message: string,
  ) {
    super(message);
  }
}
