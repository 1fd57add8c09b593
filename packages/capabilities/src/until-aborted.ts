/**
 * Rejects when the signal fires, leaving `work` behind. It always takes its listener off: Node keeps
 * a combined signal that has one, and all that the listener refers to, for ever.
 */
export function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);

    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    signal.throwIfAborted();
  });
}
