import type { Meter, Usage } from "@watch/engine";
import { toUsd } from "../../util/money.js";
import { type ActiveRun, assertStillRunning } from "../active-run.js";

const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
};

function hasOwnersBudget({ agent, project }: ActiveRun): boolean {
  const budgets = [agent.budgetUsd, agent.goal?.dailyBudgetUsd, project.settings.dailyBudgetUsd];

  return budgets.some((budget) => budget !== undefined);
}

/** Books each call at its bound before it leaves, so that a crash cannot lose its cost. */
export function createMeter(run: ActiveRun, limitNanoUsd: number): Meter {
  let spentNanoUsd = 0;
  let calls = 0;

  async function open(model: string, boundNanoUsd: number | null): ReturnType<Meter["open"]> {
    calls += 1;

    const entry = { runId: run.id, call: calls, at: run.now(), model };

    await run.persist(async (tables) => {
      await assertStillRunning(tables, run);
      await tables.spend.put({ ...entry, ...NO_USAGE, costNanoUsd: boundNanoUsd });
    });

    spentNanoUsd += boundNanoUsd ?? 0;

    const sentAt = performance.now();

    return {
      async close(costNanoUsd, usage) {
        spentNanoUsd += (costNanoUsd ?? 0) - (boundNanoUsd ?? 0);

        run.emit({
          type: "model_call",
          model,
          cost_usd: costNanoUsd === null ? null : toUsd(costNanoUsd),
          input_tokens: usage.inputTokens,
          output_tokens: usage.outputTokens,
          cache_read_tokens: usage.cacheReadTokens,
          cache_write_tokens: usage.cacheWriteTokens,
          reasoning_tokens: usage.reasoningTokens,
          duration_ms: Math.round(performance.now() - sentAt),
        });

        await run.persist((tables) => tables.spend.put({ ...entry, ...usage, costNanoUsd }));
      },
    };
  }

  return {
    needsPrice: hasOwnersBudget(run),
    remainingNanoUsd: () => Math.max(0, limitNanoUsd - spentNanoUsd),
    open,
  };
}
