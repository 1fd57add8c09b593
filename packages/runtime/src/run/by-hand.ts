import { describeError, runScript, type ScriptOutcome } from "../lua/script.js";
import { codeBlock } from "../markdown.js";
import { adHocAgent, findAgent } from "../project/find-agent.js";
import type { Runtime } from "../runtime.js";
import { paragraphs, shorten, toText } from "../text.js";
import type { Verification } from "../views/run.js";
import { WatchError } from "../watch-error.js";
import { executeRun } from "./execute.js";
import { HOW_TO_ADD_A_MODEL, modelsFor } from "./models.js";
import { recollect } from "./recollect.js";
import { withToolbox } from "./stages.js";
import { runVerifier } from "./verify.js";

const MAX_TASK_CHARS = 100_000;
const MAX_KEPT_RESULT_CHARS = 16_000;

export function runAgent(runtime: Runtime, name: string, signal?: AbortSignal): Promise<string> {
  const agent = findAgent(runtime.reload(), name);

  // A missing key is the owner's to correct before anything starts.
  modelsFor(runtime, agent);

  return executeRun(runtime, { agent, trigger: "manual", signal });
}

export function ask(runtime: Runtime, task: string, signal?: AbortSignal): Promise<string> {
  if (task.trim() === "" || task.length > MAX_TASK_CHARS) {
    throw new WatchError("usage", `Give a task of 1 to ${MAX_TASK_CHARS} characters.`);
  }

  const agent = adHocAgent(runtime.reload(), "ask", task);

  if (modelsFor(runtime, agent).length === 0) {
    throw new WatchError("settings", `Asking needs a model: ${HOW_TO_ADD_A_MODEL}`);
  }

  return executeRun(runtime, { agent, trigger: "manual", adHoc: "ask", signal });
}

function reportOf({ value, output }: ScriptOutcome): string {
  const text = paragraphs(output.trimEnd(), toText(value));

  return text && codeBlock(shorten(text, MAX_KEPT_RESULT_CHARS));
}

export async function runOwnersScript(
  runtime: Runtime,
  code: string,
  signal?: AbortSignal,
): Promise<ScriptOutcome> {
  const agent = adHocAgent(runtime.reload(), "lua", "");
  let outcome: ScriptOutcome | undefined;

  const id = await executeRun(
    runtime,
    { agent, trigger: "manual", adHoc: "lua", signal },
    async (run, course) => {
      course.recollection = await recollect(run);

      await withToolbox(run, course.recollection, async (toolbox) => {
        outcome = await runScript(run, toolbox, { author: "owner", code });
        run.signal.throwIfAborted();
        course.work = {
          report: reportOf(outcome),
          error: outcome.error ? describeError(outcome.error) : undefined,
        };
      });
    },
  );

  if (!outcome) {
    throw new WatchError(
      "refused",
      (await runtime.store.runs.get(id))?.error ?? "The script did not run.",
    );
  }

  return outcome;
}

export async function checkAgent(
  runtime: Runtime,
  name: string,
  signal = runtime.closed,
): Promise<Verification> {
  const project = runtime.reload();
  const verification = await runVerifier(project, findAgent(project, name), signal);

  if (!verification) {
    throw new WatchError("usage", `${name} has no \`verify\` command.`);
  }

  return verification;
}
