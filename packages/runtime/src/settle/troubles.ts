import { agentCondition, outageCondition } from "../alerts/kinds.js";
import type { Notices } from "../alerts/notices.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, probeFinished, thinkCompleted } from "../run/course.js";
import type { RunDetails } from "../views/run.js";

const MAX_NAMED_SOURCES = 5;

const NOTHING_READ = { source: "anything", reason: "it said all clear without reading any source" };

type FailedLooks = RunDetails["failed_looks"];

/** Never empty for a run whose verdict is `unable_to_check`. */
export function blindSpotsOf({ notebook }: ActiveRun): FailedLooks {
  return notebook.isBlind && notebook.failedLooks.length === 0
    ? [NOTHING_READ]
    : notebook.failedLooks;
}

function describeBlindness(agent: string, looks: FailedLooks): string {
  const named = looks
    .slice(0, MAX_NAMED_SOURCES)
    .map(({ source, reason }) => `${source} (${reason})`);
  const more = looks.length > named.length ? ` and ${looks.length - named.length} more` : "";

  return `${agent} is unable to check ${named.join("; ")}${more}.`;
}

/** The model looks far less often than the probe, so a clean probe says nothing of its sources. */
async function reportBlindness(notices: Notices, run: ActiveRun, course: Course): Promise<void> {
  const { agent, place } = run;
  const spots = blindSpotsOf(run);

  const isModels = ({ source }: FailedLooks[number]): boolean =>
    course.thought !== undefined && !course.probe?.failedSources.includes(source);

  const hasCheckRun = agent.probe ? probeFinished(course) : course.before?.error === undefined;

  const viewpoints = [
    { kind: "blind", looks: spots.filter((look) => !isModels(look)), hasLooked: hasCheckRun },
    {
      kind: "model_blind",
      looks: spots.filter(isModels),
      hasLooked: thinkCompleted(course) && run.notebook.lookedAt.length > 0,
    },
  ] as const;

  for (const { kind, looks, hasLooked } of viewpoints) {
    if (looks.length > 0) {
      await notices.raise(agentCondition(kind, place), {
        text: describeBlindness(agent.name, looks),
        causes: looks.map(({ source }) => source),
        remindMs: agent.remindMs,
      });
    } else if (hasLooked || course.before?.passed) {
      await notices.end(agentCondition(kind, place), `${agent.name} can check its sources again.`);
    }
  }
}

async function reportOutage(notices: Notices, { thought }: Course): Promise<void> {
  if (thought?.ending === "unavailable") {
    await notices.raise(outageCondition(thought.provider), {
      text: `The model provider ${thought.provider} is unavailable. Probes carry on. ${thought.error ?? ""}`,
    });
  } else if (thought && thought.turns > 0) {
    await notices.end(
      outageCondition(thought.provider),
      `The model provider ${thought.provider} answers again.`,
    );
  }
}

async function reportStop(
  notices: Notices,
  { agent, place }: ActiveRun,
  course: Course,
): Promise<void> {
  const { failure, thought } = course;
  const condition = agentCondition("stopped", place);
  const endedBadly = thought && thought.ending !== "finished" && thought.ending !== "unavailable";

  if (failure || endedBadly) {
    await notices.raise(condition, {
      text: `${agent.name} did not finish. ${failure ?? thought?.error ?? ""}`,
      causes: [thought?.ending ?? "failure"],
      remindMs: agent.remindMs,
    });
  } else if (
    thought?.ending === "finished" ||
    course.skipped === "no_prompt" ||
    course.skipped === "no_model"
  ) {
    await notices.end(condition, `${agent.name} finishes its runs again.`);
  }
}

/** Says, with no model involved, what kept the run from doing its job, and when that is over. */
export async function reportTroubles(
  notices: Notices,
  run: ActiveRun,
  course: Course,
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
}
