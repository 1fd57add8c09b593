import type { Signal } from "@watch/runtime";
import type { SignalGroup } from "../charts/groups.js";
import { PERIODS, type Period } from "../charts/periods.js";
import type { Chart } from "../charts/read-charts.js";
import { integer } from "../format.js";
import { Empty, Section } from "../parts/basics.js";
import { Layout } from "../parts/layout.js";
import { ChartGrid, ChartLegend, nameOf, PeriodPicker, Reading } from "../parts/signals.js";
import { href, signalHref } from "../view.js";

const REFRESH_MS = 30_000;

function Listed({ group: { listed, charted }, period }: { group: SignalGroup; period: Period }) {
  return (
    <details class="card fold">
      <summary>
        {integer(listed.length)} {charted.length > 0 ? "more" : "series"}
      </summary>
      <ul class="rows">
        {listed.map((signal) => (
          <li class="signal-row">
            <a href={signalHref(signal, period)}>{nameOf(signal)}</a>
            <Reading signal={signal} />
          </li>
        ))}
      </ul>
    </details>
  );
}

export function SignalsPage(props: { groups: SignalGroup[]; charts: Chart[]; period: Period }) {
  const { groups, charts, period } = props;

  return (
    <Layout title="Signals" tab="signals" refreshMs={REFRESH_MS}>
      <header class="title">
        <h1>Signals</h1>
        <p class="muted">What Watch measures, against what is usual</p>
        <PeriodPicker
          periods={PERIODS}
          current={period}
          hrefOf={(other) => href("/signals", { period: other })}
        />
      </header>
      {groups.length === 0 && (
        <Empty icon="signals" title="Nothing is measured yet">
          Each look by <code>health</code> measures the host, and the traffic in any access log.
        </Empty>
      )}
      {groups.map((group, index) => (
        <Section
          id={group.title.toLowerCase().replaceAll(" ", "-")}
          title={group.title}
          aside={index === 0 && <ChartLegend />}
        >
          <ChartGrid
            charts={charts.filter(({ signal }) => group.charted.includes(signal))}
            period={period}
          />
          {group.listed.length > 0 && <Listed group={group} period={period} />}
        </Section>
      ))}
    </Layout>
  );
}

export function SignalPage(props: { signal: Signal; charts: Chart[]; period: Period }) {
  const { signal, charts, period } = props;

  return (
    <Layout title={signal.label} tab="signals" refreshMs={REFRESH_MS}>
      <header class="title long">
        <h1>{signal.label}</h1>
        <p class="meta">
          <span>{signal.name}</span>
          <span>
            {signal.agent} on {signal.host}
          </span>
        </p>
        <PeriodPicker
          periods={PERIODS}
          current={period}
          hrefOf={(other) => signalHref(signal, other)}
        />
      </header>
      <div class="stack large">
        <ChartGrid charts={charts} period={period} />
        <ChartLegend />
      </div>
    </Layout>
  );
}
