import type { Incident } from "@watch/runtime";
import { duration, plural } from "../format.js";
import { href, incidentPath, useView } from "../view.js";
import { Badge, Moment } from "./basics.js";
import { FINDING_LABELS, type Label } from "./labels.js";

export function stateOf({ state, recovering_since: since, severity }: Incident): Label {
  if (state === "resolved") {
    return FINDING_LABELS.resolved;
  }

  return since ? { text: "Recovering", tone: "info" } : FINDING_LABELS[severity];
}

/** To the minute, since a look is no more exact. Call it while rendering. */
export function lengthOf({ started_at: from, ended_at: to }: Incident): string {
  const minutes = Math.round((Date.parse(to ?? useView().status.now) - Date.parse(from)) / 60_000);

  return minutes < 1 ? "under a minute" : duration(minutes * 60_000);
}

export function shareOf({ impact: { share } }: Incident): string | undefined {
  return share === null ? undefined : `${Math.round(share * 100) || "<1"}%`;
}

function IncidentRow({ incident }: { incident: Incident }) {
  const { id, title, state, severity, findings, suspects } = incident;
  const share = shareOf(incident);

  return (
    <li data-key={id}>
      <a class="incident-row" href={href(incidentPath(id))}>
        <Badge {...stateOf(incident)} />
        <div>
          <h3>{title}</h3>
          <p class="meta">
            <Moment at={incident.started_at} />
            <span>{`${state === "open" ? "open for" : `${severity}, lasted`} ${lengthOf(incident)}`}</span>
            {share && <span>{share} of requests</span>}
            {findings.length > 1 && <span>{plural(findings.length, "finding")}</span>}
            {suspects[0] && <span>suspect {suspects[0].commit.slice(0, 7)}</span>}
            {state === "open" && incident.acked_at && <span>acknowledged</span>}
            {incident.snoozed_until && <span>snoozed</span>}
          </p>
        </div>
        <span class="number">#{id}</span>
      </a>
    </li>
  );
}

export function IncidentList({ incidents }: { incidents: Incident[] }) {
  return (
    <ol class="card rows flush">
      {incidents.map((incident) => (
        <IncidentRow incident={incident} />
      ))}
    </ol>
  );
}
