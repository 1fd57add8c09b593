const NS_PER_MS = 1e6;

/**
 * A script's remaining time, kept by the worker and watched by the host. One atomic word holds
 * either the deadline (positive, running) or minus what is left (paused). Since the worker pauses
 * it, a host that is slow to answer costs the script nothing.
 */
export class CpuClock {
  readonly #word: BigInt64Array;

  constructor(readonly buffer = new SharedArrayBuffer(8)) {
    this.#word = new BigInt64Array(buffer);
  }

  remainingMs(): number {
    const now = process.hrtime.bigint();
    const word = Atomics.load(this.#word, 0);

    return Number(word > 0n ? word - now : -word) / NS_PER_MS;
  }

  pauseAt(remainingMs: number): void {
    Atomics.store(this.#word, 0, -toNs(Math.max(remainingMs, 0)));
  }

  runFor(remainingMs: number): void {
    Atomics.store(this.#word, 0, process.hrtime.bigint() + toNs(remainingMs));
  }
}

function toNs(ms: number): bigint {
  return BigInt(Math.round(ms * NS_PER_MS));
}
