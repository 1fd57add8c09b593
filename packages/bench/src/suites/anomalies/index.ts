import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { createBaseline, type Sample } from "@watch/signals";
import type { Figure, SuiteOptions } from "../../suite.js";
import { scoreFile, type Window } from "./score.js";

const TARGET_SCORE = 68;

type Detector = () => (sample: Sample) => boolean;

const DETECTORS: Record<"ours" | "peer", Detector> = {
  ours() {
    const baseline = createBaseline();

    return (sample) => baseline.observe(sample).unusual;
  },

  // The textbook rule: more than four standard deviations from the mean so far.
  peer() {
    let [count, sum, squares] = [0, 0, 0];

    return ({ value }) => {
      const isFar = (value - sum / count) ** 2 > 16 * (squares / count - (sum / count) ** 2);

      [count, sum, squares] = [count + 1, sum + value, squares + value ** 2];

      return isFar;
    };
  },
};

function parseTime(text = ""): number {
  return Date.parse(`${text.replace(" ", "T")}Z`);
}

function readSamples(path: string): Sample[] {
  const bytes = readFileSync(path);
  const text = (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  const rows = text.trim().split("\n").slice(1);

  return rows
    .map((row) => row.split(","))
    .map(([time, value]) => ({ at: parseTime(time), value: Number(value) }));
}

export default async function* anomalies({ seriesDir }: SuiteOptions): AsyncIterable<Figure> {
  const name = "Numenta Anomaly Benchmark, standard profile";

  if (!seriesDir) {
    yield { name, measured: "skipped: pass --series DIR, with its CSV files and windows.json" };

    return;
  }

  const labels: Record<string, string[][]> = JSON.parse(
    readFileSync(join(seriesDir, "windows.json"), "utf8"),
  );

  const files = Object.entries(labels).map(([file, spans]) => {
    const samples = readSamples(join(seriesDir, file));
    const windows = spans.map(
      ([from, to]): Window => ({
        first: samples.findIndex(({ at }) => at >= parseTime(from)),
        last: samples.findLastIndex(({ at }) => at <= parseTime(to)),
      }),
    );

    return { samples, windows };
  });

  const windowCount = files.flatMap(({ windows }) => windows).length;

  const scoreOf = (detector: Detector): number => {
    const sum = files
      .map(({ samples, windows }) => scoreFile(samples.map(detector()), windows))
      .reduce((left, right) => left + right, 0);

    return (100 * (sum + windowCount)) / (2 * windowCount);
  };

  const ours = scoreOf(DETECTORS.ours);

  yield {
    name: `${name}, on ${files.length} series`,
    measured: `${ours.toFixed(1)}, against ${scoreOf(DETECTORS.peer).toFixed(1)} for four standard deviations`,
    target: { text: `at least ${TARGET_SCORE}`, met: ours >= TARGET_SCORE },
  };
}
