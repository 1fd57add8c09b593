import type { Signal, SignalPoint } from "../../contracts/signal.js";
import { readSignalHistory } from "../../records/series/read.js";
import { MINUTE_MS } from "../../util/clock.js";
import type { Section } from "./layout.js";
import type { Subject } from "./subject.js";

const MAX_SIGNALS = 12;
const SHOWN_POINTS = 6;
const LEAD_IN_MS = 20 * MINUTE_MS;

interface Place {
  name: string;
  agent: string;
  host: string;
}

function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

function describeSignal(
  name: string,
  { label = name, unit }: Partial<Pick<Signal, "label" | "unit">>,
  points: readonly SignalPoint[],
  { timeOf }: Subject,
): string[] {
  const [first, last] = [points[0], points.at(-1)];

  if (!first || !last) {
    return [];
  }

  const step = Math.ceil(points.length / SHOWN_POINTS);
  const shown = points.filter((_, index) => (points.length - 1 - index) % step === 0);
  const usual =
    last.low === null || last.high === null
      ? "no usual range yet"
      : `usually ${rounded(last.low)} to ${rounded(last.high)}`;

  return [
    `- ${name}${label === name ? "" : ` (${label})`}${unit ? `, ${unit}` : ""}: ` +
      `${shown.map(({ value }) => rounded(value)).join(", ")} ` +
      `from ${timeOf((shown[0] ?? first).at)} to ${timeOf(last.at)}; ${usual}`,
  ];
}

/** This run's own samples are not stored yet. */
async function readSignal({ name, ...owner }: Place, subject: Subject): Promise<string[]> {
  const { run, tables, incidents, until } = subject;
  const since = (incidents[0]?.startedAt ?? until) - LEAD_IN_MS;
  const stored = await readSignalHistory(tables, name, until, { ...owner, since });
  const fresh = run.results.series?.observed.get(name);
  const points = [...(stored?.points ?? []), ...(fresh?.points ?? [])];

  return describeSignal(
    name,
    fresh ?? stored ?? {},
    points.filter(({ at }) => at >= since),
    subject,
  );
}

/** The series that show the incidents, then any other that is unusual now. */
export async function describeSignals(subject: Subject): Promise<Section[]> {
  const { run, incidents } = subject;
  const { name: agent, host } = run.stateKey;

  const named = incidents
    .flatMap(({ findings }) => findings)
    .flatMap(({ facts, ...owner }) =>
      facts?.series ? { name: facts.series, agent: owner.agent, host: owner.host } : [],
    );
  const unusual = [...(run.results.series?.observed.values() ?? [])]
    .filter(({ isUnusual }) => isUnusual)
    .map(({ name }) => ({ name, agent, host }));

  const places = new Map([...named, ...unusual].map((place) => [place.name, place]));
  const shown = [...places.values()].slice(0, MAX_SIGNALS);
  const lines = await Promise.all(shown.map((place) => readSignal(place, subject)));
  const others = [...places.keys()].slice(MAX_SIGNALS).map((name) => `- ${name}`);

  return [
    {
      heading: "Signals:",
      source: "series",
      items: [...lines.flat(), ...others],
      noun: "signal",
      more: "See watch.series.",
    },
  ];
}
