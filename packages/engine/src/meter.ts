import type { Meter } from "./engine.js";
import { toNanoUsd, toUsd } from "./money.js";

/** A budget that is kept in memory. A model with no known price is refused under it. */
export function createMeter(budgetUsd: number): Meter & { spentUsd(): number } {
  let spentNanoUsd = 0;

  return {
    needsPrice: true,
    spentUsd: () => toUsd(spentNanoUsd),
    remainingNanoUsd: () => Math.max(0, toNanoUsd(budgetUsd) - spentNanoUsd),

    async open(_model, boundNanoUsd) {
      spentNanoUsd += boundNanoUsd ?? 0;

      return {
        async close(costNanoUsd) {
          spentNanoUsd += (costNanoUsd ?? 0) - (boundNanoUsd ?? 0);
        },
      };
    },
  };
}
