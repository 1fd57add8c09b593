import type { RunDetails } from "../../contracts/run.js";
import { agentCondition } from "../../records/alerts/kinds.js";
import type { Notices } from "../../records/alerts/notices.js";
import type { ActiveRun } from "../active-run.js";
import { probeFinished, thinkCompleted } from "../conclusions.js";
import { describeFailedLook } from "../results.js";

const MAX_NAMED_SOURCES = 5;

const NOTHING_READ = { source: "anything", reason: "it said all clear without reading any source" };

type FailedLooks = RunDetails["failed_looks"];

/** Never empty for a run whose verdict is `unable_to_check`. */
export function blindSpotsOf({ results }: ActiveRun): FailedLooks {
  return results.isBlind && results.failedLooks.length === 0 ? [NOTHING_READ] : results.failedLooks;
}

/** Checks that share a source fail for one reason, which is told once. */
export function describeBlindness(agent: string, all: FailedLooks): string {
  const looks = all.filter((look) => look === all.find(({ reason }) => reason === look.reason));
  const named = looks.slice(0, MAX_NAMED_SOURCES).map(describeFailedLook);
  const more = looks.length > named.length ? ` and ${looks.length - named.length} more` : "";

  return `${agent} is unable to check ${named.join("; ")}${more}.`;
}

/** The model looks far less often than the probe, so a clean probe says nothing of its sources. */
export async function reportBlindness(notices: Notices, run: ActiveRun): Promise<void> {
  const { agent, stateKey, results } = run;
  const spots = blindSpotsOf(run);

  const isModels = ({ source }: FailedLooks[number]): boolean =>
    results.thought !== undefined && !results.probe?.failedSources.includes(source);

  const hasCheckRun = agent.probe ? probeFinished(results) : results.before?.error === undefined;

  const readers = [
    { kind: "blind", looks: spots.filter((look) => !isModels(look)), hasLooked: hasCheckRun },
    {
      kind: "model_blind",
      looks: spots.filter(isModels),
      hasLooked: thinkCompleted(results) && results.lookedAt.length > 0,
    },
  ] as const;

  for (const { kind, looks, hasLooked } of readers) {
    if (looks.length > 0) {
      await notices.raise(agentCondition(kind, stateKey), {
        text: describeBlindness(agent.name, looks),
        causes: looks.map(({ source }) => source),
        remindMs: agent.remindMs,
      });
    } else if (hasLooked || results.before?.passed) {
      await notices.end(
        agentCondition(kind, stateKey),
        `${agent.name} can check its sources again.`,
      );
    }
  }
}
