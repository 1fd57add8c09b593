import { type BuiltInCall, type ThinkOptions, type ToolResult, think } from "@watch/engine";
import { childEnv } from "../../project/child-env.js";
import { deliveryNotes } from "../../state/agent-state.js";
import { sharedKey } from "../../state/state-table.js";
import { toNanoUsd } from "../../util/money.js";
import type { ActiveRun } from "../active-run.js";
import { buildBriefing } from "../briefing/briefing.js";
import { buildSystemPrompt } from "../prompt/system-prompt.js";
import { APPROVAL_TEXT, buildTaskPrompt } from "../prompt/task-prompt.js";
import type { PreviousState, RunResults } from "../results.js";
import type { ToolContext } from "../toolbox/context.js";
import { createFinish } from "../toolbox/finish.js";
import { createLuaTool } from "../toolbox/lua-tool.js";
import { describeOutcome, runScript } from "../toolbox/script.js";
import type { Toolbox } from "../toolbox/toolbox.js";
import { createMeter } from "./meter.js";

const CLAUDES_WEB_TOOLS = new Set(["WebFetch", "WebSearch"]);

export interface ModelInputs {
  models: ThinkOptions["models"];
  toolbox: Toolbox;
  previous: PreviousState;
  reservedUsd: number;
}

async function promptFor(context: ToolContext, run: ActiveRun, toolbox: Toolbox): Promise<string> {
  if (run.resume) {
    return run.resume.hasLiveTools ? APPROVAL_TEXT.live : APPROVAL_TEXT.recorded;
  }

  const notes = await run.persist(async (tables) => {
    const stateKey = sharedKey(run.agent.name);
    const unread = await deliveryNotes.get(tables, stateKey);

    await deliveryNotes.delete(tables, stateKey);

    return unread ?? [];
  });

  return buildTaskPrompt(run, await buildBriefing(context, run, toolbox), notes);
}

/** A failed one is no failed look: we cannot tell a guessed path from a source that is down. */
function noteBuiltInCall(run: ActiveRun, { hasLooked, durationMs, ...call }: BuiltInCall): void {
  run.results.hasReadPrivateData ||= !CLAUDES_WEB_TOOLS.has(call.name);

  if (hasLooked) {
    run.results.look({ source: `${call.name}(${call.args})` });
  }

  run.emit({ type: "call", ...call, duration_ms: durationMs });
}

/** A report that was written before anything in its script failed may be untrue, and ends nothing. */
async function runModelsScript(
  run: ActiveRun,
  toolbox: Toolbox,
  code: string,
): Promise<ToolResult> {
  const { results } = run;
  const earlier = results.finish;
  const outcome = await runScript(run, toolbox, { author: "model", code });
  const text = describeOutcome(outcome);

  if (results.finish === earlier || (outcome.ok && outcome.failedCalls.length === 0)) {
    return { text, answer: results.finish?.answer };
  }

  results.finish = earlier;

  return { text: `${text}\n\nThe run has not ended. Call watch.finish again when you are done.` };
}

export async function askModel(
  context: ToolContext,
  run: ActiveRun,
  inputs: ModelInputs,
): Promise<RunResults["thought"]> {
  const { project, agent, resume } = run;
  const { models, previous } = inputs;
  const { capabilities } = inputs.toolbox;
  const toolbox = {
    ...inputs.toolbox,
    capabilities: [...capabilities, createFinish(run, capabilities)],
  };
  const { settings, mask } = project;

  const thought = await think({
    models,
    prices: settings.prices,
    variables: project.variables,
    system: mask.apply(buildSystemPrompt(context, run, toolbox.capabilities, previous.memory)),
    prompt: mask.apply(await promptFor(context, run, inputs.toolbox)),
    resume: resume?.conversation,
    tools: [createLuaTool((code) => runModelsScript(run, toolbox, code))],
    needsAnswer: () =>
      !run.results.clearedBy.has("model") && run.results.reportsBy("model").length === 0,
    maxTurns: agent.maxTurns,
    temperature: settings.temperature,
    claude: {
      tools: agent.claudeTools,
      readOnly: agent.authority !== "act" && !resume?.hasLiveTools,
      permissionMode: agent.permissionMode,
      cwd: settings.readRoot,
      env: childEnv(project, agent),
      onCall: (call) => noteBuiltInCall(run, call),
    },
    meter: createMeter(run, toNanoUsd(inputs.reservedUsd)),
    mask,
    signal: run.signal,
    emit: run.emit,
    sleep: (delayMs, signal) => context.clock.sleep(delayMs, signal),
  });

  return { ...thought, provider: models[0]?.provider ?? "" };
}
