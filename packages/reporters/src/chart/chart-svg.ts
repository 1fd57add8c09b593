import { escapeHtml } from "../markdown/html.js";
import type { Chart, ChartPoint } from "../reporter.js";
import { shortLine } from "../text.js";
import { timeTicks, valueTicks } from "./ticks.js";

const WIDTH = 800;
const HEIGHT = 400;
const PLOT = { left: 100, right: WIDTH - 40, top: 92, bottom: HEIGHT - 48 };
const COLORS = { text: "#1f2430", muted: "#667085", grid: "#e4e7ec", usual: "#cfe8d9" };
const LINE_COLOR = "#d92d20";
const MAX_TITLE_CHARS = 44;
const MAX_MARK_CHARS = 18;
const MARK_LABEL_WIDTH = 180;

/** A silence this many times the usual spacing breaks the line: nothing was measured there. */
const GAP_SPACINGS = 5;

interface Scale {
  x(at: number): number;
  y(value: number): number;
}

/** The value as a line over its usual range, readable at a phone's width. */
export function chartSvg(chart: Chart): string {
  const points = chart.points
    .filter(({ at, value }) => Number.isFinite(at) && Number.isFinite(value))
    .sort((a, b) => a.at - b.at);
  const [first, last] = [points[0], points.at(-1)];

  if (!first || !last || first.at === last.at) {
    throw new RangeError("a chart needs two points");
  }

  // The top of the usual range may be far away or infinite, and must not flatten the line.
  const values = points.map(({ value }) => value);
  const peak = Math.max(...values);
  const tops = points
    .filter(hasRange)
    .map(({ high }) => Math.min(high, peak > 0 ? 4 * peak : high));
  const levels = valueTicks(Math.min(0, ...values), Math.max(peak, ...tops), chart.unit);
  const [floor, ceiling] = [levels[0]?.value ?? 0, levels.at(-1)?.value ?? 1];

  const scale: Scale = {
    x: (at) => between(PLOT.left, PLOT.right, (at - first.at) / (last.at - first.at)),
    y: (value) => between(PLOT.bottom, PLOT.top, (value - floor) / (ceiling - floor)),
  };
  const marks = (chart.marks ?? []).filter(({ at }) => at >= first.at && at <= last.at);

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-size="22">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    text(24, 42, shortLine(chart.title, MAX_TITLE_CHARS), "start", COLORS.text, 28),
    ...(points.some(hasRange) ? legend() : []),
    ...stretchesOf(points.filter(hasRange)).map((stretch) => band(stretch, scale)),
    ...levels.flatMap(({ value, label }) => [
      `<path d="M${PLOT.left} ${scale.y(value)}H${PLOT.right}" stroke="${COLORS.grid}"/>`,
      text(PLOT.left - 10, scale.y(value) + 7, label, "end"),
    ]),
    ...timeTicks(first.at, last.at, chart.timeZone).map(({ value, label }) =>
      text(scale.x(value), HEIGHT - 16, label, "middle"),
    ),
    ...markLines(marks, scale),
    ...stretchesOf(points).map((stretch) => line(stretch, scale)),
    `<circle cx="${scale.x(last.at)}" cy="${scale.y(last.value)}" r="7" fill="${LINE_COLOR}"/>`,
    "</svg>",
  ].join("");
}

function hasRange(point: ChartPoint): point is ChartPoint & { low: number; high: number } {
  return Number.isFinite(point.low) && Number.isFinite(point.high);
}

function between(from: number, to: number, share: number): number {
  return Math.round(10 * (from + (to - from) * Math.min(Math.max(share, 0), 1))) / 10;
}

function stretchesOf<Point extends ChartPoint>(points: readonly Point[]): Point[][] {
  const gaps = points.map(({ at }, index) => at - (points[index - 1]?.at ?? at));
  const usualGap = gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length * 0.75)] ?? 0;
  const starts = gaps.flatMap((gap, index) =>
    index === 0 || gap > GAP_SPACINGS * usualGap ? [index] : [],
  );

  return starts.map((start, index) => points.slice(start, starts[index + 1]));
}

function line(points: readonly ChartPoint[], { x, y }: Scale): string {
  const path = points.map(({ at, value }) => `${x(at)} ${y(value)}`).join("L");

  // The last step of no length makes a lone point a dot.
  return `<path d="M${path}h0" fill="none" stroke="${LINE_COLOR}" stroke-width="4" stroke-linejoin="round" stroke-linecap="round"/>`;
}

function band(points: readonly { at: number; low: number; high: number }[], { x, y }: Scale) {
  const outline = [
    ...points.map(({ at, high }) => `${x(at)} ${y(high)}`),
    ...points.toReversed().map(({ at, low }) => `${x(at)} ${y(low)}`),
  ];

  return `<path d="M${outline.join("L")}Z" fill="${COLORS.usual}" stroke="${COLORS.usual}" stroke-width="6"/>`;
}

function legend(): string[] {
  return [
    `<rect x="${PLOT.right - 86}" y="24" width="26" height="20" fill="${COLORS.usual}"/>`,
    text(PLOT.right, 42, "usual", "end"),
  ];
}

/** Each label stands left of its line. Where two would overlap, the later mark keeps its own. */
function markLines(marks: NonNullable<Chart["marks"]>, { x }: Scale): string[] {
  const inOrder = marks.toSorted((a, b) => a.at - b.at);

  return inOrder.map(({ at, label }, index) => {
    const next = inOrder[index + 1];
    const hasRoom = !next || x(next.at) - x(at) > MARK_LABEL_WIDTH;
    const right = Math.max(x(at), MARK_LABEL_WIDTH) - 8;

    return (
      `<path d="M${x(at)} ${PLOT.top - 30}V${PLOT.bottom}" stroke="${COLORS.muted}" stroke-width="2" stroke-dasharray="6 6"/>` +
      (hasRoom ? text(right, PLOT.top - 12, shortLine(label, MAX_MARK_CHARS), "end") : "")
    );
  });
}

function text(x: number, y: number, words: string, anchor: string, fill = COLORS.muted, size = 22) {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${fill}" font-size="${size}">${escapeHtml(words)}</text>`;
}
