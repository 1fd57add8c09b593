import { reveal } from "@watch/reporters";
import type { Incident, IncidentDetail } from "@watch/runtime";
import { plural } from "../format.js";
import { Moment, Section, Stat, Time } from "./basics.js";
import { Exact } from "./exact.js";
import { lengthOf, shareOf } from "./incidents.js";
import type { Tone } from "./labels.js";

const MAX_NAMED_ROUTES = 3;
const MAX_TIMELINE_ENTRIES = 100;

const CAUSES: Record<NonNullable<Incident["cause"]>, string> = {
  dependency_down: "Dependency down",
  resource_exhausted: "Out of a resource",
  process_down: "Process down",
  exception: "Exception",
  failing_requests: "Failing requests",
  slowness: "Slowness",
  silence: "Silence",
  security: "Security",
  separate: "Upkeep",
};

const ENTRY_TONES: Record<string, Tone> = {
  deploy: "info",
  restart: "info",
  migration: "info",
  opened: "bad",
  reopened: "bad",
  worsened: "bad",
  resolved: "good",
};

function routesOf({ impact: { routes } }: Incident): string {
  const more =
    routes.length > MAX_NAMED_ROUTES ? ` and ${routes.length - MAX_NAMED_ROUTES} more` : "";

  return routes.slice(0, MAX_NAMED_ROUTES).join(", ") + more;
}

export function IncidentStats({ incident }: { incident: Incident }) {
  const { cause, place, findings, started_at: startedAt, ended_at: endedAt } = incident;
  const share = shareOf(incident);
  const count = findings[0]?.count;
  const frequency = count ? plural(count, "time") : "Not measured";
  const stoppedAt = endedAt ?? incident.recovering_since;

  return (
    <dl class="card stats compact">
      <Stat name="Likeliest cause" value={cause ? CAUSES[cause] : "Not known"}>
        {place ? <code>{place}</code> : `Seen by ${findings[0]?.agent ?? "Watch"}`}
      </Stat>
      <Stat name="Impact" value={share ? `${share} of requests` : frequency}>
        {routesOf(incident)}
      </Stat>
      <Stat name="Began" value={<Moment at={startedAt} />}>
        <Time at={startedAt} />
      </Stat>
      <Stat name={endedAt ? "Lasted" : "Open for"} value={lengthOf(incident)}>
        {stoppedAt ? (
          <>
            {endedAt ? "Until" : "Not seen since"} <Moment at={stoppedAt} />
          </>
        ) : (
          "Still going on"
        )}
      </Stat>
    </dl>
  );
}

export function Suspects({ suspects }: Pick<IncidentDetail, "suspects">) {
  return (
    <Section id="suspects" title={suspects.length > 1 ? "Suspect commits" : "Suspect commit"}>
      {suspects.length === 0 && <p class="card body muted">Nothing points to a commit.</p>}
      {suspects.map(({ commit, subject, reason, patch }) => (
        <article class="card suspect" data-key={commit}>
          <div class="body">
            <h3>
              <code>{commit.slice(0, 7)}</code> {subject}
            </h3>
            <p class="muted">{reason}</p>
          </div>
          <Exact format="diff" revealed={reveal(patch.trimEnd(), { prose: true })} />
        </article>
      ))}
    </Section>
  );
}

/** A long one keeps its two ends: how it began, and how it stands. */
export function IncidentTimeline({ timeline }: Pick<IncidentDetail, "timeline">) {
  const skipped = timeline.length - MAX_TIMELINE_ENTRIES;
  const shown = timeline.toSpliced(MAX_TIMELINE_ENTRIES / 2, Math.max(0, skipped));

  return (
    <Section
      id="timeline"
      title="Timeline"
      aside={skipped > 0 && `${skipped} in the middle are left out`}
    >
      <ol class="card body events">
        {shown.map(({ at, kind, text }) => (
          <li class={`step ${ENTRY_TONES[kind] ?? "plain"}`}>
            <p class="number">
              <Moment at={at} />
            </p>
            <p>{text}</p>
          </li>
        ))}
      </ol>
    </Section>
  );
}
