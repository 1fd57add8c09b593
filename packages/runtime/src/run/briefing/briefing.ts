import { healthChecks } from "@watch/checks";
import type { Tables } from "@watch/store";
import { worstFirst } from "../../records/findings/finding.js";
import { findIncident, type TrackedIncident } from "../../records/incidents/incident.js";
import { dayOf, timeInWords } from "../../util/calendar.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import { maskDeeply } from "../../util/masking.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { capabilitiesForChecks } from "../look/check-capabilities.js";
import { checkSettingsOf } from "../look/check-settings.js";
import { reasonOf } from "../toolbox/call.js";
import type { ToolContext } from "../toolbox/context.js";
import type { Toolbox } from "../toolbox/toolbox.js";
import { describeFindings, findingsInFocus } from "./findings.js";
import { describeIncidents, describePrecedent } from "./incidents.js";
import { layOut, type Section } from "./layout.js";
import { describeLogGroups } from "./log-groups.js";
import { describePages } from "./pages.js";
import { describePatches, describeSuspects } from "./patches.js";
import { describeSignals } from "./signals.js";
import { describeSource } from "./source.js";
import { linesOf, type Subject } from "./subject.js";

/** With the system prompt and the bundled task, a first prompt then stays under 5,000 tokens. */
const MAX_TOKENS = 2500;

/** The owner may be waiting for the explanation. */
const PATIENCE_MS = 15 * SECOND_MS;

/** What led to an incident may have been logged this long before it. */
const LEAD_IN_MS = 10 * MINUTE_MS;

interface Part {
  /** For saying that it is missing. */
  name: string;
  gather(subject: Subject): Section[] | Promise<Section[]>;
  /** Only an agent that looks after the whole application gets it. */
  isWide?: boolean;
}

const PARTS: readonly Part[] = [
  { name: "The incident", gather: describeIncidents },
  { name: "Findings", gather: describeFindings },
  { name: "Signals", gather: describeSignals },
  { name: "Source", gather: describeSource },
  { name: "Suspects", gather: describeSuspects },
  { name: "Patches", gather: describePatches, isWide: true },
  { name: "Logs", gather: describeLogGroups, isWide: true },
  { name: "The site's page", gather: describePages },
  { name: "Earlier incidents", gather: describePrecedent },
];

async function incidentsOf(tables: Tables, run: ActiveRun): Promise<TrackedIncident[]> {
  const fresh = run.results.findings.filter(({ isNew, state }) => isNew && state === "open");
  const ids = [run.incidentId, ...fresh.sort(worstFirst).map(({ incidentId }) => incidentId)];

  return Promise.all(
    [...new Set(ids)].filter((id) => id !== undefined).map((id) => findIncident(tables, id)),
  );
}

/** An incident's own span. Without one, a scheduled run covers what the model has not seen, and any other a day. */
function spanOf(
  run: ActiveRun,
  incidents: readonly TrackedIncident[],
): Pick<Subject, "since" | "until"> {
  const { previous, leads } = run.results;
  const [gravest] = incidents;
  const until = gravest?.endedAt ?? run.now();
  const lastLookAt = run.kind.isUnattended ? (previous?.stats.quietSince ?? 0) : 0;
  const start = gravest ? gravest.startedAt - LEAD_IN_MS : lastLookAt;

  return { since: Math.max(until - DAY_MS, Math.min(start, ...leads.map(({ at }) => at))), until };
}

async function openSubject(
  context: ToolContext,
  run: ActiveRun,
  toolbox: Toolbox,
): Promise<Subject> {
  const { agent, project, results } = run;
  const calls = capabilitiesForChecks(context, run, toolbox);
  const signal = AbortSignal.any([run.signal, AbortSignal.timeout(PATIENCE_MS)]);
  const incidents = await incidentsOf(context.store, run);
  const probe = agent.probe && "checks" in agent.probe ? agent.probe : undefined;
  const settings = await checkSettingsOf(context.store, run);

  return {
    ...{ run, incidents, tables: context.store, leads: results.leads },
    ...spanOf(run, incidents),
    settings: { ...settings, ...(isWide(run) ? {} : { urls: [] }), ...probe?.settings },
    read: async <Result>(name: string, args: object) =>
      (await calls[name]?.(args, signal)) as Result,
    timeOf: (at) => timeInWords(at, run.now(), project.settings.timezone),
  };
}

function isWide({ agent: { probe }, incidentId }: ActiveRun): boolean {
  return (
    incidentId !== undefined || Boolean(probe && "checks" in probe && probe.checks === healthChecks)
  );
}

/** A part that fails is named, and costs the model only that part. */
async function gather(part: Part, subject: Subject): Promise<Section[]> {
  try {
    return await part.gather(subject);
  } catch (error) {
    const heading = `${part.name} could not be gathered:`;

    return [{ heading, source: "host", items: linesOf(reasonOf(error)) }];
  }
}

/** What the host can find out for the model, through the agent's own functions and so within its rights. */
export async function buildBriefing(
  context: ToolContext,
  run: ActiveRun,
  toolbox: Toolbox,
): Promise<string> {
  const { mask, settings } = run.project;
  const subject = await openSubject(context, run, toolbox);

  run.results.askedFindings = run.incidentId === undefined ? [] : findingsInFocus(subject);

  // An incident may hold what other agents have read.
  run.results.hasReadPrivateData ||= subject.incidents.length > 0;

  const parts = PARTS.filter((part) => !part.isWide || isWide(run));
  const sections = await Promise.all(parts.map((part) => gather(part, subject)));
  const now = run.now();

  run.signal.throwIfAborted();

  return paragraphs(
    (run.agent.probe || run.incidentId !== undefined) &&
      `It is ${subject.timeOf(now)} on ${dayOf(now, settings.timezone)}, ${settings.timezone} time.`,
    layOut(maskDeeply(mask, sections.flat()), MAX_TOKENS),
  );
}
