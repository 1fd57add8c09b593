import { announceIfDaySpent } from "../../budget/holds.js";
import { agentCondition, outageCondition } from "../../records/alerts/kinds.js";
import type { Notices } from "../../records/alerts/notices.js";
import type { TrackedFinding } from "../../records/findings/finding.js";
import { quietUntil } from "../../records/quiet.js";
import type { ActiveRun } from "../active-run.js";
import { isUnclear, verifierFails } from "../conclusions.js";
import type { RunResults } from "../results.js";
import { blindSpotsOf, describeBlindness, reportBlindness } from "./blindness.js";

async function reportOutage(notices: Notices, { thought }: RunResults): Promise<void> {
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

function stopOf(run: ActiveRun): { cause: string; reason: string } | undefined {
  const { failure, thought } = run.results;

  if (failure || (thought && thought.ending !== "finished" && thought.ending !== "unavailable")) {
    return { cause: thought?.ending ?? "failure", reason: failure ?? thought?.error ?? "" };
  }

  return undefined;
}

/** A run that left the model asleep says nothing of it, but does end a series of failed runs. */
function hasRecovered({ thought, before, skipped, previous }: RunResults): boolean {
  const needsNoModel = before?.passed || skipped === "no_prompt" || skipped === "no_model";
  const endsSeries = skipped === "nothing_new" && previous?.stats.runFailures !== undefined;

  return thought?.ending === "finished" || needsNoModel || endsSeries;
}

async function reportStop(notices: Notices, run: ActiveRun): Promise<void> {
  const { agent, stateKey } = run;
  const condition = agentCondition("stopped", stateKey);
  const stop = stopOf(run);
  const { allocation } = run.results;
  const mayBeDay = stop?.cause === "out_of_budget" && run.kind.isUnattended && allocation;

  if (mayBeDay && (await announceIfDaySpent(notices, agent, allocation))) {
    return;
  }

  if (stop) {
    await notices.raise(condition, {
      text: `${agent.name} did not finish. ${stop.reason}`,
      causes: [stop.cause],
      remindMs: agent.remindMs,
    });
  } else if (hasRecovered(run.results)) {
    await notices.end(condition, `${agent.name} finishes its runs again.`);
  }
}

/** A failing verifier is announced when acting did not help, or when nothing else speaks of it. */
async function reportVerifier(
  notices: Notices,
  run: ActiveRun,
  findings: readonly TrackedFinding[],
): Promise<void> {
  const { agent, stateKey, results } = run;
  const condition = agentCondition("unmet", stateKey);
  const subject = `The verify command of ${agent.name}`;

  const isExplained =
    findings.some(({ state }) => state === "open") ||
    results.plannedCalls.length > 0 ||
    isUnclear(run);

  if (verifierFails(results) && (results.after || !isExplained)) {
    await notices.raise(condition, { text: `${subject} fails.`, remindMs: agent.remindMs });
  } else if ((results.after ?? results.before)?.passed) {
    await notices.end(condition, `${subject} passes again.`);
  } else if (!agent.verify) {
    await notices.end(condition, `${subject} has been removed, and its alert with it.`);
  }
}

async function reportMemory(
  notices: Notices,
  { agent, stateKey, results: { previous } }: ActiveRun,
): Promise<void> {
  const condition = agentCondition("memory", stateKey);
  const subject = `The memory file of ${agent.name}`;

  if (previous?.memoryProblem) {
    await notices.raise(condition, {
      text: `${subject} cannot be used, so edits to it are not read. ${previous.memoryProblem}`,
    });
  } else if (previous) {
    await notices.end(condition, `${subject} works again.`);
  }
}

/** Says, with no model involved, what kept the run from doing its job, and when that is over. */
export async function reportTroubles(
  notices: Notices,
  run: ActiveRun,
  findings: readonly TrackedFinding[],
): Promise<void> {
  const { results } = run;
  if (!run.kind.keepsFindings && results.isBlind) {
    notices.warn(describeBlindness(run.agent.name, blindSpotsOf(run)));
  }

  if (run.kind.isOneOff || results.work) {
    return;
  }

  // Maintenance blinds checks and fails verifiers. What outlasts it is raised by the next run.
  if (await quietUntil(notices.tables, run.now())) {
    return;
  }

  await reportBlindness(notices, run);
  await reportOutage(notices, results);
  await reportStop(notices, run);
  await reportVerifier(notices, run, findings);
  await reportMemory(notices, run);
}
