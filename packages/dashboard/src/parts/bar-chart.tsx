import { dayName, sum } from "../format.js";

const MIN_BAR_PERCENT = 1.5;
const BAR_SHARE_OF_DAY = 0.7;

export interface Series {
  name: string;
  /** A class that sets the colour. */
  tone: string;
  /** One for each day. */
  values: number[];
}

interface ChartProps {
  label: string;
  days: string[];
  series: Series[];
  format: (value: number) => string;
  /** The value at the chart's upper edge. */
  top: number;
  /** Drawn as a dashed line. */
  limit?: number | null;
}

const percent = (value: number): string => `${value.toFixed(2)}%`;

export function tallestStack(series: readonly Series[]): number {
  const totals = series[0]?.values.map((_, day) => sum(series, ({ values }) => values[day] ?? 0));

  return Math.max(0, ...(totals ?? []));
}

/** The least round number at or above a value, whose half is round too. */
export function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));

  return unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

/** Stacked bars, one for each day. All is in percentages, so that it fits any box unscaled. */
export function Bars({ label, days, series, format, top, limit }: ChartProps) {
  const dayWidth = 100 / days.length;
  const limitY = limit ? percent(100 - (100 * limit) / top) : undefined;

  const bars = days.flatMap((day, index) => {
    let below = 0;

    return series.flatMap(({ name, tone, values }) => {
      const value = values[index] ?? 0;
      const height = (100 * value) / top;

      if (value === 0) {
        return [];
      }

      below += height;

      return (
        <rect
          class={tone}
          x={percent((index + (1 - BAR_SHARE_OF_DAY) / 2) * dayWidth)}
          y={percent(100 - Math.max(below, MIN_BAR_PERCENT))}
          width={percent(dayWidth * BAR_SHARE_OF_DAY)}
          height={percent(below < MIN_BAR_PERCENT ? MIN_BAR_PERCENT : height)}
          rx="1.5"
        >
          <title>{`${dayName(day)} · ${name}: ${format(value)}`}</title>
        </rect>
      );
    });
  });

  return (
    <svg class="bars" role="img" aria-label={label}>
      {bars}
      {limitY && <line x1="0" x2="100%" y1={limitY} y2={limitY} />}
    </svg>
  );
}

export function BarChart(props: ChartProps) {
  const { label, days, series, format, top, limit } = props;
  const marked = [0, Math.floor(days.length / 2), -1].map((index) => days.at(index) ?? "");

  return (
    <figure class="card body chart">
      <figcaption>{label}</figcaption>
      <div class="y-axis number">
        {[top, top / 2, 0].map((value) => (
          <span>{format(value)}</span>
        ))}
      </div>
      <Bars {...props} />
      <div class="x-axis number">
        {marked.map((day) => (
          <span>{dayName(day)}</span>
        ))}
      </div>
      <ul class="legend">
        {series.map(({ name, tone }) => (
          <li class={tone}>{name}</li>
        ))}
        {!!limit && <li class="limit">daily budget</li>}
      </ul>
    </figure>
  );
}
