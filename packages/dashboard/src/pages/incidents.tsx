import type { Incident } from "@watch/runtime";
import { integer } from "../format.js";
import { Section } from "../parts/basics.js";
import { IncidentList } from "../parts/incidents.js";
import { Layout } from "../parts/layout.js";
import { PeriodPicker } from "../parts/signals.js";
import { href } from "../view.js";

const REFRESH_MS = 10_000;
const MAX_LISTED_PAST = 200;

export const INCIDENT_PERIODS = ["24h", "7d", "30d", "90d"] as const;

export function IncidentsPage({ incidents, period }: { incidents: Incident[]; period: string }) {
  const open = incidents.filter(({ state }) => state === "open");
  const past = incidents.filter(({ state }) => state === "resolved");

  const aside = past.length > MAX_LISTED_PAST && (
    <>
      The newest {MAX_LISTED_PAST} of {integer(past.length)}. <code>watchd incidents --all</code>{" "}
      lists all.
    </>
  );

  return (
    <Layout title="Incidents" tab="incidents" refreshMs={REFRESH_MS}>
      <header class="title">
        <h1>Incidents</h1>
        <p class="muted">Findings with one cause, newest first</p>
        <PeriodPicker
          periods={INCIDENT_PERIODS}
          current={period}
          hrefOf={(other) => href("/incidents", { period: other })}
        />
      </header>
      <Section id="open" title="Open">
        {open.length > 0 ? (
          <IncidentList incidents={open} />
        ) : (
          <p class="card body muted">No incident is open.</p>
        )}
      </Section>
      <Section id="past" title="Past" aside={aside}>
        {past.length > 0 ? (
          <IncidentList incidents={past.slice(0, MAX_LISTED_PAST)} />
        ) : (
          <p class="card body muted">No incident has ended in this period.</p>
        )}
      </Section>
    </Layout>
  );
}
