import type { Incident, IncidentDetail, Run } from "@watch/runtime";
import type { Chart } from "../charts/read-charts.js";
import { Ask } from "../parts/ask.js";
import { Badge, Section, Time } from "../parts/basics.js";
import { Findings } from "../parts/findings.js";
import { IncidentStats, IncidentTimeline, Suspects } from "../parts/incident-facts.js";
import { stateOf } from "../parts/incidents.js";
import { Layout } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { ChartGrid, ChartLegend } from "../parts/signals.js";
import { Snooze } from "../parts/snooze.js";
import { href, incidentPath } from "../view.js";

const REFRESH_MS = 5000;
const ANSWER_REFRESH_MS = 1000;

function Standing({ incident }: { incident: Incident }) {
  const { id, acked_at: ackedAt, snoozed_until: until, regression_of: earlier } = incident;

  return (
    <p class="meta">
      <span>
        <Badge {...stateOf(incident)} />
      </span>
      <span>Incident {id}</span>
      {earlier && <a href={href(incidentPath(earlier))}>a return of incident {earlier}</a>}
      {ackedAt && (
        <span>
          acknowledged <Time at={ackedAt} />
        </span>
      )}
      {until && (
        <span>
          snoozed, wakes <Time at={until} />
        </span>
      )}
      {!incident.announced && <span>nobody was paged</span>}
    </p>
  );
}

function Responses({
  incident: { id, acked_at: ackedAt, snoozed_until: until },
}: {
  incident: Incident;
}) {
  return (
    <div class="buttons responses">
      {!ackedAt && (
        <form method="post" action={href(`${incidentPath(id)}/ack`)}>
          <button type="submit" class="primary" title="Stops the repeats of its message">
            Ack
          </button>
        </form>
      )}
      <Snooze action={href(`${incidentPath(id)}/snooze`)} isSnoozed={until !== null} />
    </div>
  );
}

export function IncidentPage(props: { incident: IncidentDetail; charts: Chart[]; answer?: Run }) {
  const { incident, charts, answer } = props;
  const { id, title, explanation, evidence } = incident;
  const refreshMs = answer?.status === "running" ? ANSWER_REFRESH_MS : REFRESH_MS;

  return (
    <Layout title={title} tab="incidents" refreshMs={refreshMs}>
      <header class="title long">
        <h1>{title}</h1>
        <Standing incident={incident} />
        {incident.state === "open" && <Responses incident={incident} />}
      </header>
      <IncidentStats incident={incident} />
      {charts.length > 0 && (
        <Section id="signals" title="Signals" aside={<ChartLegend hasIncident />}>
          <ChartGrid charts={charts} />
        </Section>
      )}
      <div class="columns">
        <div>
          {explanation && (
            <Section id="explanation" title="Explanation" aside="By the model">
              <div class="card body">
                <Markdown text={explanation} />
              </div>
            </Section>
          )}
          {incident.cause !== "separate" && <Suspects suspects={incident.suspects} />}
          {evidence && (
            <Section id="evidence" title="Evidence">
              <pre class="card">{evidence}</pre>
            </Section>
          )}
          <Findings title="Findings" findings={incident.findings} incident={id} />
        </div>
        <div>
          <IncidentTimeline timeline={incident.timeline} />
          <Ask incidentId={id} answer={answer} />
        </div>
      </div>
    </Layout>
  );
}
