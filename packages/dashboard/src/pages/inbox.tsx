import type { Run } from "@watch/runtime";
import { integer, plural, usd } from "../format.js";
import { Empty, RunBadge, Section, Time } from "../parts/basics.js";
import { Layout } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { PlanDetails, type Proposal } from "../parts/plan.js";
import { RatingForm } from "../parts/rating.js";
import { href, runPath, useView } from "../view.js";

function CardHeader({ run }: { run: Run }) {
  return (
    <header>
      <h3>
        <a href={href(runPath(run.id))}>{run.agent}</a>
      </h3>
      <RunBadge run={run} />
      <p class="meta">
        {run.host !== useView().status.host && <span>on {run.host}</span>}
        <Time at={run.started_at} />
        <span>{usd(run.cost_usd)}</span>
      </p>
    </header>
  );
}

function Plans({ plans }: { plans: Proposal[] }) {
  const total = useView().status.pending_plans;
  const aside = total > plans.length && `The newest ${plans.length} of ${integer(total)}`;

  return (
    <Section id="plans" title="Plans to approve" aside={aside}>
      {plans.length === 0 && (
        <Empty icon="check" title="No plans are waiting">
          When an agent with <code>gate: true</code> wants to change something, its exact commands
          and diffs wait here.
        </Empty>
      )}
      {plans.map((proposal) => (
        <article class="card" data-key={proposal.run.id}>
          <CardHeader run={proposal.run} />
          {proposal.run.plan && (
            <PlanDetails proposal={proposal} plan={proposal.run.plan} from="inbox" />
          )}
        </article>
      ))}
    </Section>
  );
}

function Unrated({ runs }: { runs: Run[] }) {
  const keys = (
    <span class="keys">
      <kbd>J</kbd> <kbd>K</kbd> to move, <kbd>U</kbd> <kbd>N</kbd> <kbd>H</kbd> to rate
    </span>
  );

  return (
    <Section id="unrated" title="Runs to rate" aside={runs.length > 0 && keys}>
      {runs.length === 0 && (
        <Empty icon="check" title="Nothing to rate">
          Runs that need your opinion come here. Ratings steer the budget to the agents that help.
        </Empty>
      )}
      {runs.map((run) => (
        <article class="card" data-key={run.id} data-rates={run.agent} tabindex={-1}>
          <CardHeader run={run} />
          <div class="body">
            <Markdown text={run.result || run.error || "It left no report."} />
          </div>
          <RatingForm run={run} from="inbox" />
        </article>
      ))}
    </Section>
  );
}

/** Only its headline refreshes: a plan must not move under a finger that is about to approve. */
export function InboxPage({ plans, unrated }: { plans: Proposal[]; unrated: Run[] }) {
  const { status } = useView();

  return (
    <Layout title="Inbox" tab="inbox">
      <header class="title">
        <h1>Inbox</h1>
        <p class="muted">
          {plural(status.pending_plans, "plan")} to approve, {plural(status.unrated_runs, "run")} to
          rate
        </p>
      </header>
      <Plans plans={plans} />
      <Unrated runs={unrated} />
    </Layout>
  );
}
