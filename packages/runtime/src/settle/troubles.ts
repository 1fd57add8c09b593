import { agentCondition, outageCondition } from "../alerts/kinds.js";
import type { Notices } from "../alerts/notices.js";
import type { TrackedFinding } from "../findings/finding.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, isSpeechless, isUnclear, verifierFails } from "../run/course.js";
import { blindSpotsOf, describeBlindness, reportBlindness } from "./blindness.js";

async function reportOutage(notices: Notices, { thought }: Course): Promise<void> {
  if (thought?.ending === "unavailable") {
    await notices.raise(outageCondition(thought.provider), {
      text: `The model provider ${thought.provider} is unavailable. Probes carry on. ${thought.error ?? ""}`,
      causes: ["outage"],
    });
  } else if (thought?.fellBackFrom) {
    await notices.raise(outageCondition(thought.provider), {
      text: `The model provider ${thought.provider} fails, so ${thought.model} stands in. ${thought.fellBackFrom}`,
      causes: ["fallback"],
    });
  } else if (thought && thought.turns > 0) {
    await notices.end(
      outageCondition(thought.provider),
      `The model provider ${thought.provider} answers again.`,
    );
  }
}

function stopOf(run: ActiveRun, course: Course): { cause: string; reason: string } | undefined {
  const { failure, thought } = course;

  if (failure || (thought && thought.ending !== "finished" && thought.ending !== "unavailable")) {
    return { cause: thought?.ending ?? "failure", reason: failure ?? thought?.error ?? "" };
  }

  return isSpeechless(run, course)
    ? { cause: "speechless", reason: "The model ended without an answer." }
    : undefined;
}

/** A run that left the model asleep says nothing of it, but does end a series of failed runs. */
function hasRecovered({ thought, before, skipped, recollection }: Course): boolean {
  const needsNoModel = before?.passed || skipped === "no_prompt" || skipped === "no_model";
  const endsSeries = skipped === "nothing_new" && recollection?.track.runFailures !== undefined;

  return thought?.ending === "finished" || needsNoModel || endsSeries;
}

async function reportStop(notices: Notices, run: ActiveRun, course: Course): Promise<void> {
  const { agent, place } = run;
  const condition = agentCondition("stopped", place);
  const stop = stopOf(run, course);

  if (stop) {
    await notices.raise(condition, {
      text: `${agent.name} did not finish. ${stop.reason}`,
      causes: [stop.cause],
      remindMs: agent.remindMs,
    });
  } else if (hasRecovered(course)) {
    await notices.end(condition, `${agent.name} finishes its runs again.`);
  }
}

/** A failing verifier is announced when acting did not help, or when nothing else speaks of it. */
async function reportVerifier(
  notices: Notices,
  run: ActiveRun,
  course: Course,
  findings: readonly TrackedFinding[],
): Promise<void> {
  const { agent, place, notebook } = run;
  const condition = agentCondition("unmet", place);
  const subject = `The verify command of ${agent.name}`;

  const isExplained =
    findings.some(({ state }) => state === "open") ||
    notebook.plannedCalls.length > 0 ||
    isUnclear(run, course);

  if (verifierFails(course) && (course.after || !isExplained)) {
    await notices.raise(condition, { text: `${subject} fails.`, remindMs: agent.remindMs });
  } else if ((course.after ?? course.before)?.passed) {
    await notices.end(condition, `${subject} passes again.`);
  } else if (!agent.verify) {
    await notices.end(condition, `${subject} has been removed, and its alert with it.`);
  }
}

async function reportMemory(
  notices: Notices,
  { agent, place }: ActiveRun,
  { recollection }: Course,
): Promise<void> {
  const condition = agentCondition("memory", place);
  const subject = `The memory file of ${agent.name}`;

  if (recollection?.memoryProblem) {
    await notices.raise(condition, {
      text: `${subject} cannot be used, so edits to it are not read. ${recollection.memoryProblem}`,
    });
  } else if (recollection) {
    await notices.end(condition, `${subject} works again.`);
  }
}

/** Says, with no model involved, what kept the run from doing its job, and when that is over. */
export async function reportTroubles(
  notices: Notices,
  run: ActiveRun,
  course: Course,
  findings: readonly TrackedFinding[],
): Promise<void> {
  if (run.adHoc === "ask" && run.notebook.isBlind) {
    notices.warn(describeBlindness(run.agent.name, blindSpotsOf(run)));
  }

  if (run.adHoc || course.work) {
    return;
  }

  await reportBlindness(notices, run, course);
  await reportOutage(notices, course);
  await reportStop(notices, run, course);
  await reportVerifier(notices, run, course, findings);
  await reportMemory(notices, run, course);
}
