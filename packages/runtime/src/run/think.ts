import type { Assignment, BuiltInCall } from "@watch/engine";
import { think } from "@watch/engine";
import { advanceFindings } from "../findings/lifecycle.js";
import { describeOutcome, runScript } from "../lua/script.js";
import type { Toolbox } from "../lua/toolbox.js";
import { toNanoUsd } from "../money.js";
import { childEnv } from "../project/child-env.js";
import { buildSystemPrompt } from "../prompt/system-prompt.js";
import { APPROVAL_TEXT, buildTaskPrompt } from "../prompt/task-prompt.js";
import { deliveryNotes } from "../state/agent-state.js";
import { shared } from "../state/shelf.js";
import type { ActiveRun } from "./active-run.js";
import { type Course, observationOf } from "./course.js";
import { createMeter } from "./meter.js";
import type { Recollection } from "./recollect.js";

export interface Means {
  models: Assignment["models"];
  toolbox: Toolbox;
  recollection: Recollection;
  reservedUsd: number;
}

async function promptFor(
  run: ActiveRun,
  course: Course,
  recollection: Recollection,
): Promise<string> {
  if (run.resume) {
    return run.resume.hasLiveTools ? APPROVAL_TEXT.live : APPROVAL_TEXT.recorded;
  }

  const notes = await run.persist(async (tables) => {
    const place = shared(run.agent.name);
    const unread = await deliveryNotes.get(tables, place);

    await deliveryNotes.delete(tables, place);

    return unread ?? [];
  });

  return buildTaskPrompt(run, {
    findings: advanceFindings(recollection.findings, observationOf(run, course)).findings,
    probeReport: course.probe?.report,
    verification: course.before,
    deliveryNotes: notes,
  });
}

/** A failed one is no failed look: we cannot tell a guessed path from a source that is down. */
function noteBuiltInCall(run: ActiveRun, { hasLooked, durationMs, ...call }: BuiltInCall): void {
  if (hasLooked) {
    run.notebook.look({ source: `${call.name}(${call.args})` });
  }

  run.emit({ type: "call", ...call, duration_ms: durationMs });
}

export async function askModel(
  run: ActiveRun,
  course: Course,
  means: Means,
): Promise<Course["thought"]> {
  const { runtime, project, agent, resume } = run;
  const { models, toolbox, recollection } = means;
  const { settings, mask } = project;

  const thought = await think({
    models,
    prices: settings.prices,
    variables: project.variables,
    system: mask.apply(buildSystemPrompt(run, toolbox.capabilities, recollection.memory)),
    prompt: mask.apply(await promptFor(run, course, recollection)),
    resume: resume?.conversation,
    runLua: async (code) =>
      describeOutcome(await runScript(run, toolbox, { author: "model", code })),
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
    meter: createMeter(run, toNanoUsd(means.reservedUsd)),
    mask,
    signal: run.signal,
    emit: run.emit,
    sleep: (delayMs, signal) => runtime.clock.sleep(delayMs, signal),
  });

  return { ...thought, provider: models[0]?.provider ?? "" };
}
