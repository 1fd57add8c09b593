import type { Run, WatchEvent } from "@watch/runtime";
import { Badge, Message, RunBadge, Section, Time } from "../parts/basics.js";
import { FINDING_LABELS, STATUS_LABELS } from "../parts/labels.js";
import { Layout } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { PlanDetails, type Proposal } from "../parts/plan.js";
import { OUTCOMES, RatingForm } from "../parts/rating.js";
import { Admission, Details, Evidence } from "../parts/run-facts.js";
import { Timeline } from "../parts/timeline.js";
import { href } from "../view.js";

const REFRESH_MS = 1000;

function troublesOf({ run, execution }: Proposal): string[] {
  const { failed_looks: looks, undelivered } = run;

  return [
    ...(execution?.error ? [`The plan was approved, and did not succeed. ${execution.error}`] : []),
    ...looks.map(({ source, reason }) => `Could not read ${source}: ${reason}`),
    ...undelivered.map((message) => `Not delivered to ${message.channel}. ${message.error ?? ""}`),
  ];
}

function Report({ run }: { run: Run }) {
  const absent = run.status === "running" ? "It comes when the run ends." : "It left no report.";

  return (
    <Section id="report" title="Report">
      <div class="card body">
        {run.result ? (
          <Markdown text={run.result} reveals={!!run.plan} />
        ) : (
          <p class="muted">{absent}</p>
        )}
      </div>
    </Section>
  );
}

function RaisedFindings({ findings }: Pick<Run, "findings">) {
  return (
    <Section id="findings" title="Findings">
      <ul class="card rows">
        {findings.map(({ severity, title, detail }) => (
          <li class="finding">
            <Badge {...FINDING_LABELS[severity]} />
            <div>
              <h3>{title}</h3>
              {detail && <p class="detail whole">{detail}</p>}
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Ratings({ run }: { run: Run }) {
  return (
    <Section id="ratings" title="Was it worth it?">
      <div class="card" data-rates={run.agent} tabindex={-1}>
        <ul class="rows">
          {run.outcome_ratings.map(({ value, source, note, rated_at: ratedAt }) => (
            <li>
              <p class="meta">
                <strong>{OUTCOMES[value].text}</strong>
                <span>{source.replace("_", " ")}</span>
                <Time at={ratedAt} />
              </p>
              {note && <p class="sentence">{note}</p>}
            </li>
          ))}
        </ul>
        <RatingForm run={run} />
      </div>
    </Section>
  );
}

export function RunPage({ proposal, events }: { proposal: Proposal; events: WatchEvent[] }) {
  const { run } = proposal;
  const { plan } = run;
  const isRunning = run.status === "running";
  const isQueued = run.status === "approved" && !plan?.execution_id;
  const isOnlyAPlan = plan?.explanation.trim() === run.result.trim();

  return (
    <Layout title={run.agent} tab="runs" refreshMs={isRunning || isQueued ? REFRESH_MS : undefined}>
      <header class="title">
        <h1>
          <a href={href("/runs", { agent: run.agent })}>{run.agent}</a> <RunBadge run={run} />
        </h1>
        <p class="meta">
          <Time at={run.started_at} />
          <span>run {run.id}</span>
        </p>
      </header>
      <ul class="stack">
        {isQueued && <li class="notice info">Approved. It waits for {run.host} to run it.</li>}
        {run.error && (
          <li class={`notice ${STATUS_LABELS[run.status].tone}`}>
            <Message text={run.error} />
          </li>
        )}
        {troublesOf(proposal).map((text) => (
          <li class="notice bad">
            <Message text={text} />
          </li>
        ))}
      </ul>
      <div class="columns">
        <div>
          {!isOnlyAPlan && <Report run={run} />}
          {run.findings.length > 0 && <RaisedFindings findings={run.findings} />}
          {plan && (
            <Section id="plan" title="Plan">
              <div class="card">
                <PlanDetails proposal={proposal} plan={plan} />
              </div>
            </Section>
          )}
          <Evidence run={run} />
          <Section
            id="timeline"
            title="Timeline"
            aside={isRunning && <span class="lamp info">Live</span>}
          >
            <Timeline run={run} events={events} />
          </Section>
        </div>
        <div>
          {!isRunning && <Ratings run={run} />}
          <Details run={run} />
          {run.allocation && <Admission allocation={run.allocation} />}
        </div>
      </div>
    </Layout>
  );
}
