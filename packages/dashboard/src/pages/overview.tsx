import type { Finding, Incident, Status } from "@watch/runtime";
import type { Chart } from "../charts/read-charts.js";
import { integer, plural, usd } from "../format.js";
import { Agents } from "../parts/agents.js";
import { Message, Section, Stat, Time } from "../parts/basics.js";
import { Findings } from "../parts/findings.js";
import { Icon } from "../parts/icon.js";
import { IncidentList } from "../parts/incidents.js";
import { HEALTH_LOOKS, type Label } from "../parts/labels.js";
import { Layout } from "../parts/layout.js";
import { ChartGrid } from "../parts/signals.js";
import { href, useView } from "../view.js";

const REFRESH_MS = 5000;
const MAX_LISTED_PAST = 5;

const SCHEDULER_LABELS: Record<Status["scheduler"]["state"], Label> = {
  running: { text: "Running", tone: "good" },
  stalled: { text: "Stalled", tone: "bad" },
  stopped: { text: "Stopped", tone: "plain" },
};

function Spend({ status }: { status: Status }) {
  const { spent_today_usd: spent, daily_budget_usd: budget } = status;
  const value = (
    <>
      {usd(spent)} {budget !== null && <small>of {usd(budget)}</small>}
    </>
  );

  return (
    <Stat name="Spent today" value={value}>
      {budget === null ? (
        "No daily budget. "
      ) : (
        <progress aria-label="Budget used" value={spent} max={budget} />
      )}
      {status.has_unknown_cost && "Some calls have no known price."}
    </Stat>
  );
}

function Stats({ status, findings }: { status: Status; findings: Finding[] }) {
  const { state, last_tick_at: tickedAt } = status.scheduler;
  const { text, tone } = SCHEDULER_LABELS[state];
  const snoozed = findings.filter((finding) => finding.state === "snoozed").length;
  const waiting = status.pending_plans + status.unrated_runs;

  return (
    <dl class="card stats compact">
      <Stat name="Scheduler" value={<span class={`lamp ${tone}`}>{text}</span>}>
        {tickedAt ? (
          <>
            Last tick <Time at={tickedAt} />
          </>
        ) : (
          <Message text="Start with `watchd up`" />
        )}
      </Stat>
      <Stat name="Open findings" value={integer(status.open_findings)}>
        {snoozed > 0 ? `${integer(snoozed)} more snoozed` : "None snoozed"}
      </Stat>
      <Stat name="Waiting for you" value={integer(waiting)}>
        {waiting === 0 ? (
          "Your inbox is empty"
        ) : (
          <a href={href("/inbox")}>
            {plural(status.pending_plans, "plan")}, {integer(status.unrated_runs)} to rate
          </a>
        )}
      </Stat>
      <Spend status={status} />
    </dl>
  );
}

/** What the host says is in its own way, in its own words. */
function Notices({ status: { alerts, problems, undelivered, warnings } }: { status: Status }) {
  const [first] = undelivered;
  const cause = first?.error ? ` ${first.channel}: ${first.error}` : "";

  const troubles = [
    ...alerts.map(({ text }) => text),
    ...problems.map(({ message }) => message),
    ...(first ? [`${plural(undelivered.length, "message")} not delivered.${cause}`] : []),
  ];

  return (
    <ul id="notices" class="stack">
      {[...troubles, ...warnings].map((text, index) => (
        <li class={`notice ${index < troubles.length ? "warn" : "plain"}`}>
          <Message text={text} />
        </li>
      ))}
    </ul>
  );
}

function Hero({ status: { health, channels } }: { status: Status }) {
  const { tone, icon } = HEALTH_LOOKS[health.state];

  return (
    <header class={`hero ${tone}`}>
      <Icon name={icon} />
      <div>
        <h1>{health.text}</h1>
        <p class="muted">
          {channels.length > 0
            ? `Reporting to ${channels.join(", ")}`
            : "There is no channel to reach you on"}
        </p>
      </div>
    </header>
  );
}

/** `incidents` are the open ones and those of the last day. */
export function OverviewPage(props: {
  incidents: Incident[];
  findings: Finding[];
  charts: Chart[];
}) {
  const { incidents, findings, charts } = props;
  const { status } = useView();
  const open = incidents.filter(({ state }) => state === "open");
  const past = incidents.filter(({ state }) => state === "resolved");
  const loose = findings.filter(
    ({ state, incident_id: incidentId }) =>
      state === "snoozed" || !open.some(({ id }) => id === incidentId),
  );

  return (
    <Layout title={status.health.text} tab="overview" refreshMs={REFRESH_MS}>
      <Hero status={status} />
      <Notices status={status} />
      {open.length > 0 && (
        <Section id="open" title="Open incidents">
          <IncidentList incidents={open} />
        </Section>
      )}
      {charts.length > 0 && (
        <Section
          id="signals"
          title="The last 6 hours"
          aside={<a href={href("/signals")}>All signals</a>}
        >
          <ChartGrid charts={charts} />
        </Section>
      )}
      {past.length > 0 && (
        <Section
          id="past"
          title="Resolved in the last day"
          aside={<a href={href("/incidents")}>All incidents</a>}
        >
          <IncidentList incidents={past.slice(0, MAX_LISTED_PAST)} />
        </Section>
      )}
      {loose.length > 0 && <Findings title="Snoozed and other findings" findings={loose} />}
      <Section id="watch" title="Watch itself">
        <Stats status={status} findings={findings} />
      </Section>
      <Agents agents={status.agents} />
    </Layout>
  );
}
