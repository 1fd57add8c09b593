import type { Toolbox } from "../lua/toolbox.js";
import { formatUsd } from "../money.js";
import { adHocAgent } from "../project/find-agent.js";
import type { ModelChoice } from "../project/settings.js";
import { executeRun, type Stages } from "../run/execute.js";
import { fund } from "../run/fund.js";
import { recollect } from "../run/recollect.js";
import { recoverRuns } from "../run/recover.js";
import { askModel } from "../run/think.js";
import type { Runtime } from "../runtime.js";
import { showRun } from "../views/history.js";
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
  const toolbox: Toolbox = {
    capabilities: [],
    script: { author: "owner", notes: [] },
    async close() {},
  };

  const stages: Stages = async (run, course) => {
    const recollection = await recollect(run);

    course.allocation = await fund(run);

    if (course.allocation.admitted) {
      const reservedUsd = Math.min(MAX_COST_USD, course.allocation.reserved_usd);

      course.thought = await askModel(run, course, {
        models: [choice],
        toolbox,
        recollection,
        reservedUsd,
      });
      run.signal.throwIfAborted();
    }
  };

  // The test's answer is for no channel. What recovery has to announce is, so that goes first.
  await recoverRuns(runtime);

  const unheard = { ...runtime, reporters: () => [] };
  const id = await executeRun(unheard, { agent, trigger: "manual", adHoc: "ask", signal }, stages);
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
