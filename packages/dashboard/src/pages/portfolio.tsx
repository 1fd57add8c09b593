import type { Costs, Portfolio } from "@watch/runtime";
import { integer, lastDays, plural, sum, usd } from "../format.js";
import { BarChart, roundUp, type Series, tallestStack } from "../parts/bar-chart.js";
import { Empty, Stat, Time } from "../parts/basics.js";
import { Funding } from "../parts/funding.js";
import { Layout } from "../parts/layout.js";
import { stackedSeries } from "../parts/series.js";
import { PeriodPicker } from "../parts/signals.js";
import { href, useView } from "../view.js";

export const PERIODS_IN_DAYS = [7, 30, 90];

function Totals({ portfolio, costs }: { portfolio: Portfolio; costs: Costs }) {
  const spent = sum(costs.days, ({ cost_usd: cost }) => cost ?? 0);
  const isPartial = costs.agents.some(({ cost_usd: cost }) => cost === null);
  const count = (outcome: keyof Costs["agents"][number]["outcomes"]) =>
    sum(costs.agents, ({ outcomes }) => outcomes[outcome]);
  const useful = count("useful");
  const left = portfolio.remaining_usd;

  return (
    <dl class="card stats">
      <Stat name="Spent" value={`${usd(spent)}${isPartial ? "+" : ""}`}>
        {isPartial
          ? "Some calls have no known price"
          : `Over ${plural(
              sum(costs.agents, ({ runs }) => runs),
              "run",
            )}`}
      </Stat>
      <Stat name="Useful outcomes" value={integer(useful)}>
        {integer(count("neutral"))} neutral, {integer(count("harmful"))} harmful
      </Stat>
      <Stat
        name="Cost per useful"
        value={useful > 0 ? usd(isPartial ? null : spent / useful) : "–"}
      >
        {integer(portfolio.unrated)} unrated, limit {portfolio.max_unrated}
      </Stat>
      <Stat name="Left today" value={left === null ? "No cap" : usd(left)}>
        The day ends <Time at={portfolio.day_ends_at} />
      </Stat>
    </dl>
  );
}

function Charts({ costs, days, budget }: { costs: Costs; days: string[]; budget: number | null }) {
  const stacked = stackedSeries(costs, days);
  const hasBars = ({ values }: Series) => values.some(Boolean);
  const spend = stacked.map((series) => series.spend).filter(hasBars);
  const useful = stacked.map((series) => series.useful).filter(hasBars);

  return (
    <div class="pair">
      <BarChart
        label="Spend per day"
        days={days}
        series={spend}
        format={usd}
        top={roundUp(Math.max(tallestStack(spend), budget ?? 0))}
        limit={budget}
      />
      <BarChart
        label="Useful outcomes per day"
        days={days}
        series={useful}
        format={integer}
        top={2 * Math.max(1, Math.ceil(tallestStack(useful) / 2))}
      />
    </div>
  );
}

export function PortfolioPage(props: { portfolio: Portfolio; costs: Costs; days: number }) {
  const { portfolio, costs } = props;
  const { now, timezone } = useView().status;
  const days = lastDays(props.days, now, timezone);
  const hasRuns = costs.agents.length > 0;

  return (
    <Layout title="Portfolio" tab="portfolio">
      <header class="title">
        <h1>Portfolio</h1>
        <p class="muted">Where the money went, and what it bought</p>
        <PeriodPicker
          periods={PERIODS_IN_DAYS.map((period) => `${period} days`)}
          current={`${props.days} days`}
          hrefOf={(period) => href("/portfolio", { days: period.split(" ")[0] })}
        />
      </header>
      {portfolio.daily_budget_usd === null && (
        <p class="notice info">
          Every due agent runs. Set <code>daily_budget</code> in <code>watchd.yaml</code> to cap the
          day's spend and steer it to the agents that prove useful.
        </p>
      )}
      <Totals portfolio={portfolio} costs={costs} />
      {hasRuns ? (
        <Charts costs={costs} days={days} budget={portfolio.daily_budget_usd} />
      ) : (
        <Empty icon="portfolio" title={`No runs in the last ${props.days} days`}>
          Once agents run, their spend and useful outcomes are charted here, day by day.
        </Empty>
      )}
      {(hasRuns || portfolio.agents.length > 0) && (
        <Funding portfolio={portfolio} costs={costs} days={days} />
      )}
    </Layout>
  );
}
