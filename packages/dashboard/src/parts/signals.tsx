import type { Signal } from "@watch/runtime";
import type { Chart } from "../charts/read-charts.js";
import { rangeInWords, valueInWords } from "../charts/units.js";
import { MINUTE_MS } from "../format.js";
import { signalHref, useView } from "../view.js";
import { Badge, Time } from "./basics.js";

/** An older sample is shown with its age, lest it pass for the present. */
const FRESH_MS = 15 * MINUTE_MS;

export function PeriodPicker(props: {
  periods: readonly string[];
  current: string;
  hrefOf(period: string): string;
}) {
  return (
    <nav class="segments" aria-label="Period">
      {props.periods.map((period) => (
        <a href={props.hrefOf(period)} aria-current={period === props.current ? "true" : undefined}>
          {period}
        </a>
      ))}
    </nav>
  );
}

export function ChartLegend({ hasIncident }: { hasIncident?: boolean }) {
  return (
    <ul class="legend">
      <li class="usual">Usual range</li>
      <li class="deploy">Deploy</li>
      {hasIncident && <li class="during">Incident</li>}
    </ul>
  );
}

export function Reading({ signal }: { signal: Signal }) {
  const isStale = Date.parse(useView().status.now) - Date.parse(signal.at) > FRESH_MS;

  return (
    <p class="reading">
      <strong>{valueInWords(signal)}</strong>
      {isStale && <Time at={signal.at} />}
      <span>{rangeInWords(signal)}</span>
    </p>
  );
}

/** Names where a series comes from, if that is not plain. Call it while rendering. */
export function nameOf({ label, agent, host }: Signal, hasNamesake = false): string {
  return hasNamesake || host !== useView().status.host ? `${label} (${agent} on ${host})` : label;
}

function SignalChart({ chart, period }: { chart: Chart; period?: string }) {
  const { signal, plot, isCurrent } = chart;
  const name = nameOf(signal, chart.hasNamesake);

  return (
    <figure
      class="card body signal"
      data-key={JSON.stringify([signal.agent, signal.host, signal.name])}
    >
      <figcaption>
        <h3 title={name}>
          <a href={signalHref(signal, period)}>{name}</a>
        </h3>
        {isCurrent && signal.unusual && <Badge text="Unusual" tone="warn" />}
        {isCurrent && <Reading signal={signal} />}
      </figcaption>
      {plot.columns[0]?.length ? (
        <watch-chart
          role="img"
          aria-label={`Chart of ${name}`}
          data-plot={JSON.stringify({ ...plot, timeZone: useView().status.timezone })}
        />
      ) : (
        <p class="blank">No samples in this period</p>
      )}
    </figure>
  );
}

export function ChartGrid({ charts, period }: { charts: Chart[]; period?: string }) {
  return (
    <div class="charts">
      {charts.map((chart) => (
        <SignalChart chart={chart} period={period} />
      ))}
    </div>
  );
}
