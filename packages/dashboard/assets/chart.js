import uPlot from "./uplot.js";

const FONT = '11px "Watch Inter", system-ui, sans-serif';
const DAY_MS = 86_400_000;
const COLOURS = ["accent", "usual", "during", "line", "muted", "text"];

/** A deploy is named when the pointer is this near to its mark. */
const NEAR_PX = 8;

const figures = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const darkMode = matchMedia("(prefers-color-scheme: dark)");

function clocksIn(timeZone) {
  const [time, day] = [
    { hour: "2-digit", minute: "2-digit" },
    { day: "numeric", month: "short" },
  ].map((parts) => new Intl.DateTimeFormat("en-GB", { ...parts, timeZone }).format);

  return { time, day };
}

/** A canvas knows no CSS variables, so the element resolves each one for it. */
function coloursOf(element) {
  const entries = COLOURS.map((name) => {
    element.style.color = `var(--${name})`;

    return [name, getComputedStyle(element).color];
  });

  return Object.fromEntries(entries);
}

function axesOf({ timeZone, suffix }, colours) {
  const { time, day } = clocksIn(timeZone);
  const plain = { font: FONT, stroke: colours.muted, ticks: { show: false } };
  const label = (at, stepMs) => (stepMs >= DAY_MS || time(at) === "00:00" ? day(at) : time(at));

  return [
    {
      ...plain,
      size: 24,
      space: 64,
      grid: { show: false },
      values: (_chart, times, _axis, _space, stepMs) => times.map((at) => label(at, stepMs)),
    },
    {
      ...plain,
      space: 28,
      size: (_chart, labels) =>
        12 + 6.5 * Math.max(2, ...(labels ?? []).map(({ length }) => length)),
      grid: { stroke: colours.line, width: 1 },
      values: (_chart, values) =>
        values.map((value) => figures.format(value) + suffix.replace("/min", "")),
    },
  ];
}

function drawMarks(chart, { incident, deploys }, colours) {
  const { ctx, bbox } = chart;
  const xOf = (at) => Math.round(chart.valToPos(at, "x", true));
  const unit = uPlot.pxRatio;

  ctx.save();

  if (incident) {
    ctx.fillStyle = colours.during;
    ctx.fillRect(
      xOf(incident.since),
      bbox.top,
      xOf(incident.until) - xOf(incident.since),
      bbox.height,
    );
  }

  ctx.strokeStyle = colours.text;
  ctx.fillStyle = colours.text;
  ctx.lineWidth = unit;
  ctx.setLineDash([3 * unit, 3 * unit]);

  for (const x of deploys.map(({ at }) => xOf(at))) {
    ctx.stroke(new Path2D(`M${x} ${bbox.top}v${bbox.height}`));
    ctx.fill(new Path2D(`M${x} ${bbox.top}l${-4 * unit} ${-6 * unit}h${8 * unit}z`));
  }

  ctx.restore();
}

/** What lies under the pointer, in words. */
function describe(chart, { columns, suffix, deploys, timeZone }) {
  const { idx, left } = chart.cursor;
  const [at, value, low, high] = columns.map((column) => column[idx] ?? null);
  const deploy = deploys.find((mark) => Math.abs(chart.valToPos(mark.at, "x") - left) < NEAR_PX);

  if (left < 0 || value === null) {
    return "";
  }

  const { time, day } = clocksIn(timeZone);
  const range = high === null ? "" : `, usually ${figures.format(low)}–${figures.format(high)}`;
  const reading = `${day(at)} ${time(at)}: ${figures.format(value)}${suffix}${range}`;

  return deploy ? `${reading}\n${deploy.text}` : reading;
}

/** The axis starts at zero, so that a small wobble looks small. */
function rangeOf(min, max, suffix) {
  const [low, high] = uPlot.rangeNum(Math.min(0, min), max > 0 ? max : 1, 0.1, true);

  return [low, suffix === "%" && max <= 100 ? Math.min(high, 100) : high];
}

/** A sample with no neighbour makes no line, so it gets a dot. */
function loneSamples(values) {
  const isAbsent = (index) => (values[index] ?? null) === null;

  return [...values.keys()].filter(
    (index) => !isAbsent(index) && isAbsent(index - 1) && isAbsent(index + 1),
  );
}

function optionsOf(plot, colours, readout) {
  const edge = { width: 0, points: { show: false } };
  const points = {
    show: false,
    size: 5,
    fill: colours.accent,
    filter: () => loneSamples(plot.columns[1]),
  };

  return {
    ms: 1,
    padding: [8, 14, 0, 0],
    tzDate: (at) => uPlot.tzDate(new Date(at), plot.timeZone),
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: {
      x: { range: [plot.since, plot.until] },
      y: { range: (_chart, min, max) => rangeOf(min, max, plot.suffix) },
    },
    axes: axesOf(plot, colours),
    series: [{}, { stroke: colours.accent, width: 1.75, points }, edge, edge],
    bands: [{ series: [3, 2], fill: colours.usual }],
    hooks: {
      drawAxes: [(chart) => drawMarks(chart, plot, colours)],
      setCursor: [(chart) => readout.replaceChildren(describe(chart, plot))],
    },
  };
}

/** Draws the `Plot` in its `data-plot`, and again whenever that, its size or the theme changes. */
class WatchChart extends HTMLElement {
  static observedAttributes = ["data-plot"];

  #chart;
  #resizes = new ResizeObserver(() => this.#draw());

  #draw = () => {
    const plot = JSON.parse(this.dataset.plot);
    const readout = document.createElement("output");
    const options = optionsOf(plot, coloursOf(this), readout);

    this.#chart?.destroy();
    this.replaceChildren(readout);
    this.#chart = new uPlot(
      { ...options, width: this.clientWidth, height: this.clientHeight },
      plot.columns,
      this,
    );
  };

  connectedCallback() {
    this.#resizes.observe(this);
    darkMode.addEventListener("change", this.#draw);
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    darkMode.removeEventListener("change", this.#draw);
    this.#chart?.destroy();
  }

  attributeChangedCallback(_name, before, after) {
    if (this.#chart && before !== after) {
      this.#draw();
    }
  }
}

// A canvas would keep the fallback font.
await document.fonts.ready;

customElements.define("watch-chart", WatchChart);
