import type { RunRecord } from "@watch/store";
import { messageOf } from "../contracts/watch-error.js";
import { formatDuration } from "../project/duration.js";
import { syncMemory } from "../records/memory/memory.js";
import type { StoreContext } from "../state/context.js";
import { outcomeOf } from "../state/run-record.js";
import { costOf } from "../util/money.js";
import type { ActiveRun, RunRequest } from "./active-run.js";
import { RunTimeout, withClaim } from "./claim.js";
import { notify } from "./notify.js";
import type { Runtime } from "./runtime.js";
import { writeReportFile } from "./settle/report-file.js";
import { settle } from "./settle/settle.js";
import { investigate } from "./stages/investigate.js";
import { tellingMeanwhile } from "./tell-meanwhile.js";

/** What a run does between its claim and its settling. It may throw: its results so far are kept. */
export type Stages = (run: ActiveRun) => Promise<void>;

async function runStages(run: ActiveRun, stages: Stages): Promise<void> {
  const { signal, agent, project, results } = run;

  try {
    await stages(run);
  } catch (error) {
    if (signal.reason instanceof RunTimeout) {
      results.failure = `The run timed out after ${formatDuration(agent.timeoutMs)}.`;
    } else if (signal.aborted) {
      results.interrupted = true;
    } else {
      results.failure = project.mask.apply(messageOf(error));
    }
  }
}

/** Files are copies of what the store holds, so failing to write one loses nothing. */
async function writeCopies(
  context: StoreContext,
  run: ActiveRun,
  record: RunRecord,
): Promise<void> {
  try {
    if (run.results.memory !== undefined) {
      await syncMemory(context, run.agent.name);
    }

    writeReportFile(run.project, record);
  } catch (error) {
    run.emit({ type: "notice", text: `A file could not be written: ${messageOf(error)}` });
  }
}

/** Takes a run from its claim to its settling, and gives its id. Delivering is the caller's. */
export async function executeRun(
  runtime: Runtime,
  request: RunRequest,
  stages: Stages = (run) => investigate(runtime, run),
): Promise<string> {
  const record = await withClaim(runtime, request, async (run) => {
    const settled = await tellingMeanwhile(runtime, run, async () => {
      await runStages(run, stages);

      return settle(runtime, run);
    });

    await writeCopies(runtime, run, settled);

    run.emit({
      type: "run_finished",
      ...outcomeOf(settled),
      error: settled.error,
      cost_usd: costOf(settled),
      duration_ms: settled.durationMs,
    });

    return settled;
  });

  await notify(runtime, request.agent, record, record.status);

  return record.id;
}
