import type { Verification } from "../contracts/run.js";
import { WatchError } from "../contracts/watch-error.js";
import { adHocAgent, findAgent } from "../project/find-agent.js";
import { modelsFor } from "../project/models.js";
import { executeRun } from "../run/execute.js";
import { RUN_KINDS } from "../run/kind.js";
import { loadPreviousState } from "../run/previous-state.js";
import type { Runtime } from "../run/runtime.js";
import { runVerifier } from "../run/stages/verify.js";
import { describeError, runScript, type ScriptOutcome } from "../run/toolbox/script.js";
import { withToolbox } from "../run/toolbox/toolbox.js";
import type { StoreContext } from "../state/context.js";
import { codeBlock } from "../util/markdown.js";
import { paragraphs, shorten, toText } from "../util/text.js";

const MAX_KEPT_RESULT_CHARS = 16_000;

export function runAgent(runtime: Runtime, name: string, signal?: AbortSignal): Promise<string> {
  const agent = findAgent(runtime.reload(), name);

  // A missing key is the owner's to correct before anything starts.
  modelsFor(runtime, agent);

  return executeRun(runtime, { agent, kind: RUN_KINDS.manual, signal });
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

  const id = await executeRun(runtime, { agent, kind: RUN_KINDS.lua, signal }, async (run) => {
    run.results.previous = await loadPreviousState(runtime, run);

    await withToolbox(runtime, run, run.results.previous, async (toolbox) => {
      outcome = await runScript(run, toolbox, { author: "owner", code });
      run.signal.throwIfAborted();
      run.results.work = {
        report: reportOf(outcome),
        error: outcome.error ? describeError(outcome.error) : undefined,
      };
    });
  });

  if (!outcome) {
    throw new WatchError(
      "refused",
      (await runtime.store.runs.get(id))?.error ?? "The script did not run.",
    );
  }

  return outcome;
}

export async function checkAgent(
  context: StoreContext,
  name: string,
  signal = context.closed,
): Promise<Verification> {
  const project = context.reload();
  const verification = await runVerifier(project, findAgent(project, name), signal);

  if (!verification) {
    throw new WatchError("usage", `${name} has no \`verify\` command.`);
  }

  return verification;
}
