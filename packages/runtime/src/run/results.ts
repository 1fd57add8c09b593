import type { Look } from "@watch/capabilities";
import type { Coverage, Lead, TimelineEvent } from "@watch/checks";
import type { Thought } from "@watch/engine";
import type { Allocation, RunDetails, Verification } from "../contracts/run.js";
import {
  type FindingSource,
  isWorse,
  type Sighting,
  type TrackedFinding,
} from "../records/findings/finding.js";
import type { Recorded } from "../records/incidents/record.js";
import type { PlannedCall } from "../records/plans/plan.js";
import type { RunSeries } from "../records/series/stored.js";
import type { Checkpoint, RunStats } from "../state/agent-state.js";
import { LogEvidence } from "./log-evidence.js";

const MAX_LEADS = 20;

/** What a run starts from. */
export interface PreviousState {
  findings: readonly TrackedFinding[];
  checkpoint: Checkpoint;
  stats: RunStats;
  memory: string;
  /** An earlier run that held private data wrote to the memory or the findings. */
  hasPrivateNotes?: boolean;
  /** Why the memory file could not be read or written. */
  memoryProblem?: string;
}

/** What a probe, the owner's script or an approved plan came to. */
export interface Work {
  /** Markdown. */
  report: string;
  /** Of built-in checks: the report without the findings, which a briefing has already. */
  summary?: string;
  error?: string;
}

/** What the model gave as the cause of a finding. */
export interface NamedCause {
  key: string;
  title: string;
  text: string;
}

export interface ProbeResult extends Work {
  failedSources: readonly string[];
  /** What the model reads later does not make up for what the probe could not judge. */
  coverage(finding: Pick<TrackedFinding, "key" | "check">): Coverage;
  /** How far the probe itself got, whatever the model read afterwards. */
  checkpoint: Checkpoint;
}

/** A reason often starts with its source, which is then not said twice. */
export function describeFailedLook({ source, reason }: RunDetails["failed_looks"][number]): string {
  const cause = reason.startsWith(`${source} `) ? reason.slice(source.length + 1) : reason;

  return `${source} (${cause.replace(/\.$/, "")})`;
}

/** All that a run came to. Each stage adds its part, and none of it lasts until the run settles. */
export class RunResults {
  // What each stage gave. One that did not run leaves its field unset.
  previous?: PreviousState;
  before?: Verification;
  probe?: ProbeResult;
  /** What was stored before the run settled, because it was news. */
  recorded?: Recorded;
  /** Why the model was not asked, when it was not for want of money. */
  skipped?: "no_prompt" | "no_model" | "nothing_new" | "backing_off" | "wake_limit";
  /** Why a scheduled run asked the model after its probe. */
  wokenBy?: "finding" | "max_quiet" | "lead";
  /** Those of the incident that a question is about. */
  askedFindings: readonly TrackedFinding[] = [];
  allocation?: Allocation;
  thought?: Thought & { provider: string };
  work?: Work;
  after?: Verification;
  /** What stopped the run outside any stage's own account: a timeout, a missing key. */
  failure?: string;
  interrupted?: boolean;

  // What its scripts have seen and said.
  readonly sightings = new Map<string, Sighting>();
  readonly logEvidence = new LogEvidence();
  /** Deploys, restarts and migrations. */
  readonly events: TimelineEvent[] = [];
  /** What the model has yet to review, from this look and earlier ones. */
  readonly leads: Lead[] = [];
  /** The keys that a script closed, with its reasons. */
  readonly resolutions = new Map<string, string>();
  /** Who called `all_clear`. */
  readonly clearedBy = new Set<FindingSource>();
  readonly plannedCalls: PlannedCall[] = [];
  /** The calls that were made under `act`, each described in a line. */
  readonly actions: string[] = [];
  readonly reports: { source: FindingSource; markdown: string }[] = [];
  /** Whose `report` went out during the run, so that settling must not repeat it. */
  readonly sentBy = new Set<FindingSource>();
  readonly pullRequests: { number: number; url: string }[] = [];
  readonly checkpoint: Checkpoint = {};
  series?: RunSeries;
  /** The model's rewrite of its memory. */
  memory: string | undefined;
  /** What the model passed to `finish`. */
  finish?: { answer: string; report: string; causes: NamedCause[]; needsApproval: boolean };
  /** A call has given something other than the public web. */
  hasReadPrivateData = false;

  #modelTouchedFindings = false;

  /** The latest attempt at each source: why it failed, or `undefined`. */
  readonly #looks = new Map<string, string | undefined>();

  look({ source, failure }: Look): void {
    this.#looks.set(source, failure);
  }

  /** The first deploy stands for those after it, since a review reads all that followed. */
  noteLeads(leads: readonly Lead[]): void {
    const nameOf = (lead: Lead): string => (lead.kind === "deploy" ? lead.kind : lead.key);

    for (const lead of leads) {
      const hasRoom = lead.kind === "deploy" || this.leads.length < MAX_LEADS;

      if (hasRoom && !this.leads.some((known) => nameOf(known) === nameOf(lead))) {
        this.leads.push(lead);
      }
    }
  }

  /** The model can add to a probe's finding, but neither take it over nor make it milder. */
  sight(sighting: Sighting): void {
    const earlier = this.sightings.get(sighting.key);
    const isWorseNow = earlier && isWorse(sighting.severity, earlier.severity);

    this.#modelTouchedFindings ||= sighting.source === "model";
    this.resolutions.delete(sighting.key);

    if (earlier?.source !== "probe") {
      this.sightings.set(sighting.key, sighting);
    } else if (isWorseNow) {
      this.sightings.set(sighting.key, { ...earlier, ...sighting, source: "probe" });
    }
  }

  resolve(key: string, reason: string, source: FindingSource): void {
    this.#modelTouchedFindings ||= source === "model";
    this.sightings.delete(key);
    this.resolutions.set(key, reason);
  }

  reportsBy(source: FindingSource): string[] {
    return this.reports
      .filter((report) => report.source === source)
      .map(({ markdown }) => markdown);
  }

  /** The agent's findings, as they were last stored. */
  get findings(): readonly TrackedFinding[] {
    return (this.recorded ?? this.previous)?.findings ?? [];
  }

  get hasActed(): boolean {
    return this.actions.length > 0;
  }

  get lookedAt(): string[] {
    return [...this.#looks].filter(([, failure]) => !failure).map(([source]) => source);
  }

  get failedLooks(): RunDetails["failed_looks"] {
    return [...this.#looks].flatMap(([source, reason]) => (reason ? [{ source, reason }] : []));
  }

  /** A source could not be read, or all was called clear without reading any. */
  get isBlind(): boolean {
    const isUnfounded = this.clearedBy.size > 0 && this.lookedAt.length === 0;

    return isUnfounded || this.failedLooks.length > 0;
  }

  /** Whether the model ended with `all_clear` or findings, as it is asked to. */
  get modelConcluded(): boolean {
    return this.clearedBy.has("model") || this.#modelTouchedFindings;
  }
}
