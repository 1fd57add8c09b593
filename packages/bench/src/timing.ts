export function median(values: readonly number[]): number {
  const sorted = values.toSorted((left, right) => left - right);

  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

/** Times contenders in turns, after one warm-up, so that a busy machine slows them all alike. */
export async function medianMsInTurns<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(contenders);
  const timings = entries.map(([name, work]) => ({ name, work, samplesMs: [] as number[] }));

  for (let round = 0; round <= rounds; round += 1) {
    for (const { work, samplesMs } of timings) {
      const startedAt = performance.now();
      await work();
      samplesMs.push(performance.now() - startedAt);
    }
  }

  const medians = timings.map(({ name, samplesMs }) => [name, median(samplesMs.slice(1))]);

  return Object.fromEntries(medians);
}
