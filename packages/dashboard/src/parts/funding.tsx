import type { Costs, Portfolio } from "@watch/runtime";
import { integer, plural, usd } from "../format.js";
import { href, useView } from "../view.js";
import { Bars, tallestStack } from "./bar-chart.js";
import { Badge, Section } from "./basics.js";
import { seriesOf } from "./series.js";

type Entry = Portfolio["agents"][number];

function Standing({ entry }: { entry: Entry }) {
  const { agents, now } = useView().status;
  const wasRefused = agents.some(({ name, held }) => name === entry.agent && held);
  const isDue = (entry.next_due_at ?? now) <= now;

  if (entry.admit) {
    return <Badge text="Funded" tone="good" />;
  }

  return isDue || wasRefused ? (
    <Badge text="Held" tone="warn" />
  ) : (
    <Badge text="Not in today's plan" tone="plain" />
  );
}

function Decision({ entry }: { entry: Entry }) {
  return (
    <>
      <p class="sentence">{entry.reason}</p>
      <p class="meta">
        {entry.goal && <span>goal {entry.goal}</span>}
        <span>score {entry.score.toFixed(2)}</span>
        <span>{plural(entry.planned_runs, "run")} planned today</span>
      </p>
    </>
  );
}

/** Each agent's standing, beside its history. The small charts share a scale, to be compared. */
export function Funding(props: { portfolio: Portfolio; costs: Costs; days: string[] }) {
  const { portfolio, costs, days } = props;
  const names = new Set([...portfolio.agents, ...costs.agents].map(({ agent }) => agent));

  const rows = [...names].map((name) => ({
    name,
    entry: portfolio.agents.find(({ agent }) => agent === name),
    total: costs.agents.find(({ agent }) => agent === name),
    ...seriesOf(costs, days, [name]),
  }));

  const topSpend = Math.max(...rows.map(({ spend }) => tallestStack([spend])));
  const topUseful = Math.max(...rows.map(({ useful }) => tallestStack([useful])));

  return (
    <Section id="funding" title="Who is funded, and why">
      <ul class="card rows">
        {rows.map(({ name, entry, total, spend, useful }) => (
          <li class="funding">
            <div>
              <h3>
                <a href={href("/runs", { agent: name })}>{name}</a>
                {entry && <Standing entry={entry} />}
              </h3>
              {entry ? <Decision entry={entry} /> : <p class="muted">Not ranked by the budget.</p>}
            </div>
            <div>
              <Bars
                label={`Daily spend of ${name}`}
                days={days}
                series={[spend]}
                format={usd}
                top={topSpend}
              />
              <p class="meta">
                <strong>{usd(total ? total.cost_usd : 0)}</strong>
                <span>{plural(total?.runs ?? 0, "run")}</span>
              </p>
            </div>
            <div>
              <Bars
                label={`Useful outcomes of ${name}`}
                days={days}
                series={[useful]}
                format={integer}
                top={topUseful}
              />
              <p class="meta">
                <strong>{integer(total?.outcomes.useful ?? 0)} useful</strong>
                {!!total?.cost_per_useful_usd && <span>{usd(total.cost_per_useful_usd)} each</span>}
                {!!total?.outcomes.harmful && (
                  <span>{integer(total.outcomes.harmful)} harmful</span>
                )}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
