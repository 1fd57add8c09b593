import type { Finding, Status } from "@watch/runtime";
import { integer, plural, usd } from "../format.js";
import { headlineOf, troublesOf } from "../health.js";
import { Agents } from "../parts/agents.js";
import { Message, Stat, Time } from "../parts/basics.js";
import { Findings } from "../parts/findings.js";
import { Icon, type IconName } from "../parts/icon.js";
import type { Label, Tone } from "../parts/labels.js";
import { Layout } from "../parts/layout.js";
import { href, runPath, useView } from "../view.js";

const REFRESH_MS = 5000;

const SCHEDULER_LABELS: Record<Status["scheduler"]["state"], Label> = {
  running: { text: "Running", tone: "good" },
  stalled: { text: "Stalled", tone: "bad" },
  stopped: { text: "Stopped", tone: "plain" },
};

const HEADLINE_ICONS: Partial<Record<Tone, IconName>> = { good: "check", plain: "clock" };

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
    <dl class="card stats">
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

export function OverviewPage({ findings }: { findings: Finding[] }) {
  const { status } = useView();
  const { text, tone } = headlineOf(status);
  const troubles = troublesOf(status);
  const channels = status.channels.join(", ");

  return (
    <Layout title={text} tab="overview" refreshMs={REFRESH_MS}>
      <header class={`headline ${tone}`}>
        <Icon name={HEADLINE_ICONS[tone] ?? "alert"} />
        <div>
          <h1>{text}</h1>
          <p class="muted">
            {plural(status.agents.length, "agent")},{" "}
            {channels ? `reporting to ${channels}` : "with no channel to reach you on"}
          </p>
        </div>
      </header>
      <ul id="troubles" class="stack">
        {troubles.map((trouble) => (
          <li class="notice warn">
            <Message text={trouble.text} />{" "}
            {trouble.runId && <a href={href(runPath(trouble.runId))}>See why</a>}
          </li>
        ))}
        {status.warnings.map((warning) => (
          <li class="notice plain">
            <Message text={warning} />
          </li>
        ))}
      </ul>
      <Stats status={status} findings={findings} />
      <div>{findings.length > 0 && <Findings findings={findings} />}</div>
      <Agents agents={status.agents} />
    </Layout>
  );
}
