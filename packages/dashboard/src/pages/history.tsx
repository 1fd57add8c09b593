import type { Run } from "@watch/runtime";
import { duration, localTime, usd } from "../format.js";
import { Empty, RunBadge } from "../parts/basics.js";
import { STATUS_LABELS } from "../parts/labels.js";
import { Layout } from "../parts/layout.js";
import { OUTCOMES } from "../parts/rating.js";
import { summaryOf } from "../parts/summary.js";
import { href, runPath, useView } from "../view.js";

const FILTER_LABELS = { trouble: { text: "Any trouble" }, ...STATUS_LABELS };

export const STATUS_FILTERS = Object.keys(FILTER_LABELS) as (keyof typeof FILTER_LABELS)[];

export type HistoryQuery = {
  agent?: string;
  status?: keyof typeof FILTER_LABELS;
  /** As `2027-03-28`, in the project's time zone. */
  day?: string;
  before?: string;
};

function Filters({ query }: { query: HistoryQuery }) {
  const { status, session } = useView();
  const names = new Set([...status.agents.map(({ name }) => name), query.agent]);

  return (
    <form class="buttons filters" action={href("/runs")}>
      {session && <input type="hidden" name="session" value={session} />}
      <select name="agent" aria-label="Agent">
        <option value="">All agents</option>
        {[...names].map((name) => name && <option selected={name === query.agent}>{name}</option>)}
      </select>
      <select name="status" aria-label="Status">
        <option value="">Any status</option>
        {Object.entries(FILTER_LABELS).map(([value, { text }]) => (
          <option value={value} selected={value === query.status}>
            {text}
          </option>
        ))}
      </select>
      <input type="date" name="day" aria-label="Day" value={query.day} />
      <button type="submit">Filter</button>
    </form>
  );
}

function RunRow({ run }: { run: Run }) {
  return (
    <li>
      <a class="run-row" href={href(runPath(run.id))}>
        <strong>{run.agent}</strong>
        <span class="state">
          <RunBadge run={run} />
        </span>
        <span class="summary">
          {run.outcome && <em>{OUTCOMES[run.outcome].text}</em>}
          {summaryOf(run)}
        </span>
        <span class="number took">{run.status === "running" ? "" : duration(run.duration_ms)}</span>
        <span class="number cost">{run.cost_usd === 0 ? "free" : usd(run.cost_usd)}</span>
        <time class="number" datetime={run.started_at}>
          {localTime(run.started_at, useView().status.timezone).slice(0, -3)}
        </time>
      </a>
    </li>
  );
}

export function HistoryPage(props: { runs: Run[]; query: HistoryQuery; hasOlder: boolean }) {
  const { runs, query, hasOlder } = props;
  const isFiltered = Object.values(query).some(Boolean);

  return (
    <Layout title="Runs" tab="runs">
      <header class="title">
        <h1>Runs</h1>
        <p class="muted">Newest first</p>
        <Filters query={query} />
      </header>
      {runs.length > 0 && (
        <ol class="card rows flush">
          {runs.map((run) => (
            <RunRow run={run} />
          ))}
        </ol>
      )}
      {runs.length === 0 && isFiltered && (
        <Empty icon="runs" title="No run matches">
          <a href={href("/runs")}>Show all runs</a>
        </Empty>
      )}
      {runs.length === 0 && !isFiltered && (
        <Empty icon="runs" title="No runs yet">
          <code>watchd run</code> checks this machine now, and needs no model.
        </Empty>
      )}
      <nav class="buttons pager" aria-label="More runs">
        {query.before && (
          <a class="button" href={href("/runs", { ...query, before: undefined })}>
            Newest
          </a>
        )}
        {hasOlder && (
          <a class="button" rel="next" href={href("/runs", { ...query, before: runs.at(-1)?.id })}>
            Older
          </a>
        )}
      </nav>
    </Layout>
  );
}
