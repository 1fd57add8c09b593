import type { ModelChoice } from "@watch/engine";
import { adHocAgent } from "../../project/find-agent.js";
import { showRun } from "../../queries/history.js";
import { executeRun, type Stages } from "../../run/execute.js";
import { RUN_KINDS } from "../../run/kind.js";
import { loadPreviousState } from "../../run/previous-state.js";
import { recoverRuns } from "../../run/recover.js";
import type { Runtime } from "../../run/runtime.js";
import { fund } from "../../run/stages/fund.js";
import { askModel } from "../../run/stages/think.js";
import type { Toolbox } from "../../run/toolbox/toolbox.js";
import { formatUsd } from "../../util/money.js";
import { failed, ok, type Result, warning } from "./check.js";
import { labelOf } from "./models.js";

const TASK =
  "This is a connection test. Call run_lua once with `return 6 * 7`, then answer with its result.";
const MAX_TURNS = 3;
const MAX_COST_USD = 0.25;

/** Calls one model in an `ask` run, so that it is funded, capped and booked like any other. */
export async function tryModel(
  runtime: Runtime,
  choice: ModelChoice,
  signal?: AbortSignal,
): Promise<Result> {
  const agent = {
    ...adHocAgent(runtime.project(), "ask", TASK),
    memory: false,
    maxTurns: MAX_TURNS,
  };
  const unheard = { ...runtime, reporters: () => [] };

  const toolbox: Toolbox = {
    capabilities: [],
    script: { author: "owner", notes: [] },
    sandbox: () => runtime.sandbox(),
    async close() {},
  };

  const stages: Stages = async (run) => {
    const previous = await loadPreviousState(runtime, run);

    run.results.allocation = await fund(unheard, run);

    if (run.results.allocation.admitted) {
      const reservedUsd = Math.min(MAX_COST_USD, run.results.allocation.reserved_usd);

      run.results.thought = await askModel(unheard, run, {
        models: [choice],
        toolbox,
        previous,
        reservedUsd,
      });
      run.signal.throwIfAborted();
    }
  };

  // The test's answer is for no channel. What recovery has to announce is, so that goes first.
  await recoverRuns(runtime);

  const id = await executeRun(unheard, { agent, kind: RUN_KINDS.ask, signal }, stages);
  const { error, cost_usd } = await showRun(runtime.store, id);
  const label = labelOf(choice);

  if (error) {
    return failed(`${label}: ${error}`, `\`watchd show ${id}\` has the details.`);
  }

  return toolbox.script.author === "model"
    ? ok(`${label} answered and ran a script (${formatUsd(cost_usd)}, run ${id}).`)
    : warning(
        `${label} answered without calling run_lua (${formatUsd(cost_usd)}, run ${id}).`,
        "Use a model that can call tools: without them it sees nothing.",
      );
}
