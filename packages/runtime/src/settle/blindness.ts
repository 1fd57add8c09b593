import { agentCondition } from "../alerts/kinds.js";
import type { Notices } from "../alerts/notices.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, probeFinished, thinkCompleted } from "../run/course.js";
import { describeFailedLook } from "../run/notebook.js";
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

export function describeBlindness(agent: string, looks: FailedLooks): string {
  const named = looks.slice(0, MAX_NAMED_SOURCES).map(describeFailedLook);
  const more = looks.length > named.length ? ` and ${looks.length - named.length} more` : "";

  return `${agent} is unable to check ${named.join("; ")}${more}.`;
}

/** The model looks far less often than the probe, so a clean probe says nothing of its sources. */
export async function reportBlindness(
  notices: Notices,
  run: ActiveRun,
  course: Course,
): Promise<void> {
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
