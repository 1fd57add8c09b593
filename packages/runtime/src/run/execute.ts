import type { RunRecord } from "@watch/store";
import { syncMemory } from "../memory/memory.js";
import { formatDuration } from "../project/duration.js";
import type { Runtime } from "../runtime.js";
import { writeReportFile } from "../settle/report-file.js";
import { settle } from "../settle/settle.js";
import type { RunStatus, Verdict } from "../views/run.js";
import { costOf } from "../views/to-run.js";
import { messageOf } from "../watch-error.js";
import type { ActiveRun, RunRequest } from "./active-run.js";
import { RunTimeout, withClaim } from "./claim.js";
import type { Course } from "./course.js";
import { notify } from "./notify.js";
import { investigate } from "./stages.js";

/** What a run does between its claim and its settling. It may throw: the course so far is kept. */
export type Stages = (run: ActiveRun, course: Course) => Promise<void>;

async function follow(run: ActiveRun, stages: Stages): Promise<Course> {
  const { signal, agent, project } = run;
  const course: Course = {};

  try {
    await stages(run, course);
  } catch (error) {
    if (signal.reason instanceof RunTimeout) {
      course.failure = `The run timed out after ${formatDuration(agent.timeoutMs)}.`;
    } else if (signal.aborted) {
      course.interrupted = true;
    } else {
      course.failure = project.mask.apply(messageOf(error));
    }
  }

  return course;
}

/** Files are copies of what the store holds, so failing to write one loses nothing. */
async function writeCopies(run: ActiveRun, record: RunRecord): Promise<void> {
  try {
    if (run.notebook.memory !== undefined) {
      await syncMemory(run.runtime, run.agent.name);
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
  stages: Stages = investigate,
): Promise<string> {
  const record = await withClaim(runtime, request, async (run) => {
    const settled = await settle(run, await follow(run, stages));

    await writeCopies(run, settled);

    run.emit({
      type: "run_finished",
      status: settled.status as RunStatus,
      verdict: settled.verdict as Verdict | null,
      error: settled.error,
      cost_usd: costOf(settled),
      duration_ms: settled.durationMs,
    });

    return settled;
  });

  await notify(runtime, request.agent, record, record.status);

  return record.id;
}
