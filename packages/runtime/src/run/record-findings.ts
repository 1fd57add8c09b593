import type { Tables, TimelineRecord } from "@watch/store";
import { advanceFindings } from "../records/findings/advance.js";
import { isFresh, type Sighting, worstFirst } from "../records/findings/finding.js";
import type { Observation } from "../records/findings/observation.js";
import { withExcuses } from "../records/incidents/excuses.js";
import { findIncident, saveIncident } from "../records/incidents/incident.js";
import { byLikelihood } from "../records/incidents/likeliest-cause.js";
import { type Recorded, recordObservation } from "../records/incidents/record.js";
import { SAMPLE_PERIOD_MS } from "../records/incidents/summary.js";
import { quietWindows } from "../records/quiet.js";
import { recordEvents } from "../records/timeline.js";
import { HOUR_MS } from "../util/clock.js";
import { cutMarkdown } from "../util/markdown.js";
import type { ActiveRun } from "./active-run.js";

const MAX_EXPLANATION_CHARS = 16_000;

/** Interrupted runs and approvals read no logs, and this many in a row are rare. */
const RUNS_TO_SEARCH = 5;

async function lastLookAt(
  tables: Tables,
  { id, agent, host }: ActiveRun,
): Promise<number | undefined> {
  const earlier = await tables.runs.list({
    agent: agent.name,
    host,
    before: id,
    limit: RUNS_TO_SEARCH,
  });

  return earlier.find(({ status, trigger }) => status !== "interrupted" && trigger !== "approval")
    ?.startedAt;
}

/** A series knows only the period in which it changed. After a deploy in that period, it began with it. */
function withStartAtDeploy(sighting: Sighting, events: readonly TimelineRecord[]): Sighting {
  const { facts } = sighting;
  const { firstAt = 0 } = facts ?? {};
  const isRough = facts?.kind === "state" && facts.series && firstAt % SAMPLE_PERIOD_MS === 0;

  const deploy = events.find(
    ({ kind, at }) => kind === "deploy" && at > firstAt && at < firstAt + SAMPLE_PERIOD_MS,
  );

  return isRough && deploy ? { ...sighting, facts: { ...facts, firstAt: deploy.at } } : sighting;
}

async function sightingsOf(tables: Tables, run: ActiveRun): Promise<Sighting[]> {
  const sightings = [...run.results.sightings.values()];

  if (sightings.length === 0 || !run.kind.keepsFindings) {
    return sightings;
  }

  const since =
    Math.min(...sightings.map(({ facts }) => facts?.firstAt ?? run.startedAt)) - HOUR_MS;
  const events = await tables.timeline.list({ incidentId: null, since });

  const dated = sightings.map((sighting) => withStartAtDeploy(sighting, events));

  return withExcuses(dated, {
    windows: await quietWindows(tables),
    lastLookAt: await lastLookAt(tables, run),
    lookedAt: run.startedAt,
    now: run.now(),
    restarts: events.filter(({ kind }) => kind === "restart").map(({ at }) => at),
    known: run.results.previous?.findings ?? [],
  });
}

/** Once the verifier passes the model is not asked again, so it could never close its own findings. */
function resolutionsOf({ results }: ActiveRun): Map<string, string> {
  const closed = (results.previous?.findings ?? [])
    .filter(({ source }) => results.before?.passed && source === "model")
    .map(({ key }) => [key, "The verify command passes."] as const);

  return new Map(results.isBlind ? [] : [...results.resolutions, ...closed]);
}

/**
 * Stores what the run has seen so far, and gives that with the changes of its earlier records.
 * Inside a transaction; keep what it gives in `results.recorded` once that has committed.
 */
export async function recordFindings(
  tables: Tables,
  run: ActiveRun,
  { isFinal }: { isFinal: boolean },
): Promise<Recorded> {
  const { results, kind } = run;

  await recordEvents(tables, run.host, results.events, run.startedAt);

  const observation: Observation = {
    owner: run.stateKey,
    runId: run.id,
    now: run.now(),
    sightings: new Map(
      (await sightingsOf(tables, run)).map((sighting) => [sighting.key, sighting]),
    ),
    resolutions: resolutionsOf(run),
    coverage: results.probe?.coverage,
    resolveAfterMs: run.agent.resolveAfterMs,
    isFinal,
  };

  if (!kind.keepsFindings) {
    return advanceFindings([], observation);
  }

  const { findings, changes } = await recordObservation(tables, observation);

  return { findings, changes: [...(results.recorded?.changes ?? []), ...changes] };
}

/** The id of the gravest incident that a run had news of. */
export function incidentWithNews({ findings, changes }: Recorded): number | undefined {
  const fresh = new Set(changes.filter(isFresh).map(({ finding }) => finding.key));

  const [subject] = findings
    .filter(
      ({ key, isNew, state, incidentId }) =>
        (isNew || fresh.has(key)) && state === "open" && incidentId !== undefined,
    )
    .sort(worstFirst);

  return subject?.incidentId;
}

/** The agent that found the cause has the last word. Any other speaks only if none has. */
export async function explainIncident(
  tables: Tables,
  run: ActiveRun,
  id: number,
  words: string,
): Promise<void> {
  const incident = await findIncident(tables, id);
  const isOfCause = byLikelihood(incident.findings)[0]?.agent === run.agent.name;

  // "All is well" is not worth a second message about what is plainly not.
  const isLateDismissal = run.results.clearedBy.has("model") && incident.told !== undefined;

  if ((isOfCause || incident.explanation === undefined) && !isLateDismissal) {
    await saveIncident(tables, {
      ...incident,
      explanation: cutMarkdown(words, MAX_EXPLANATION_CHARS),
    });
  }
}
