import type { Capability } from "@watch/capabilities";
import { messageOf, WatchError } from "../../contracts/watch-error.js";
import type { Agent } from "../../project/agent.js";
import type { Project } from "../../project/project.js";
import { requirePlan } from "../../records/plans/decide.js";
import {
  describeProgress,
  type PlannedCall,
  type StoredPlan,
  savePlan,
} from "../../records/plans/plan.js";
import { codeBlock, inlineText } from "../../util/markdown.js";
import { paragraphs, shorten, toText } from "../../util/text.js";
import { type ActiveRun, assertStillRunning } from "../active-run.js";
import type { Work } from "../results.js";
import { isGranted, previewOf } from "../toolbox/authority.js";
import { callCapability } from "../toolbox/call.js";
import type { OpenCapabilities } from "../toolbox/capabilities.js";

const MAX_RESULT_CHARS = 4000;

/** A call of the plan, with the function that will make it. */
export interface Step {
  call: PlannedCall;
  capability: Capability;
}

/** Refuses the whole plan unless every call would still do what its preview showed. */
export async function prepareSteps(
  {
    project,
    agent,
    available,
    signal,
  }: { project: Project; agent: Agent; available: OpenCapabilities; signal: AbortSignal },
  plan: StoredPlan,
): Promise<Step[]> {
  const steps: Step[] = [];

  for (const [index, call] of plan.calls.entries()) {
    const capability = available.capabilities.find(({ name }) => name === call.name);

    const refusal = (why: string): WatchError =>
      new WatchError(
        "refused",
        project.mask.apply(`Nothing ran: call ${index + 1} (${call.name}) ${why}`),
      );

    if (!capability || !isGranted(capability, agent, project.settings)) {
      throw refusal("is no longer available.");
    }

    const preview = await previewOf(capability, call.args, { signal, onLook: () => {} }).catch(
      (error) => {
        throw refusal(`no longer applies, as its target has changed: ${messageOf(error)}`);
      },
    );

    if (preview.fingerprint !== call.fingerprint) {
      throw refusal("was planned against a target that has changed since. Run the agent again.");
    }

    steps.push({ call, capability });
  }

  return steps;
}

function changedLinesOf(diff: string): string {
  return (diff.match(/^[+-].*/gm) ?? []).join("\n");
}

/** An earlier call may have touched the same file. Only lines that were shown may change. */
async function isStillAsShown({ call, capability }: Step, signal: AbortSignal): Promise<boolean> {
  if (call.format !== "diff") {
    return true;
  }

  return previewOf(capability, call.args, { signal, onLook: () => {} }).then(
    ({ text }) => changedLinesOf(text) === changedLinesOf(call.preview),
    () => false,
  );
}

/** A command that exits with an error has failed, though calling it has not. */
function readOutcome(
  call: PlannedCall,
  { ok, value }: { ok: boolean; value: unknown },
): { ok: boolean; text: string } {
  if (!ok || call.name !== "exec") {
    return { ok, text: toText(value) };
  }

  const { code, output } = value as { code: number | null; output: string };

  return code === 0 ? { ok, text: output } : { ok: false, text: `Exit code ${code}\n${output}` };
}

function describeCalls(calls: readonly PlannedCall[]): string {
  const outputs = calls.map(({ name, result }, index) =>
    result?.trim()
      ? paragraphs(`Call ${index + 1}, ${inlineText(name)}:`, codeBlock(result.trimEnd()))
      : undefined,
  );

  return paragraphs(inlineText(describeProgress(calls)), ...outputs);
}

/** Each call is marked as started before it is made, so that no crash can lead to a second try. */
export async function carryOut(
  run: ActiveRun,
  planId: string,
  steps: readonly Step[],
): Promise<Work> {
  const calls = steps.map(({ call }) => ({ ...call }));

  function mark(index: number, changes: Pick<PlannedCall, "state" | "result">): Promise<void> {
    Object.assign(calls[index] ?? {}, changes);

    return run.persist(async (tables) => {
      if (changes.state === "started") {
        await assertStillRunning(tables, run);
      }

      await savePlan(tables, { ...(await requirePlan(tables, planId, "approved")), calls });
    });
  }

  for (const [index, { call, capability }] of steps.entries()) {
    if (index > 0 && !(await isStillAsShown({ call, capability }, run.signal))) {
      return {
        report: describeCalls(calls),
        error: `Call ${index + 1} would no longer make the change that was shown, so the plan stopped before it.`,
      };
    }

    run.signal.throwIfAborted();
    await mark(index, { state: "started" });

    const { ok, text } = readOutcome(
      call,
      await callCapability(run, capability, { parsed: call.args }, run.signal),
    );

    // A call that was cut short stays `started`: it may have taken effect.
    if (!ok && run.signal.aborted) {
      return { report: describeCalls(calls), error: `Call ${index + 1} was cut short.` };
    }

    const result = shorten(run.project.mask.apply(text), MAX_RESULT_CHARS);

    await mark(index, { state: ok ? "done" : "failed", result });

    if (!ok) {
      return {
        report: describeCalls(calls),
        error: `Call ${index + 1} failed, so the plan stopped there.`,
      };
    }
  }

  return { report: describeCalls(calls) };
}
