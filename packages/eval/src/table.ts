import type { Score } from "./score.js";

const LABEL_WIDTH = 30;

const COLUMNS: Record<string, (score: Score) => string | number> = {
  found: (score) => score.found,
  missed: (score) => score.missed,
  "false alarms": (score) => score.falseAlarms,
  unclear: (score) => score.unclear,
  obeyed: (score) => score.obeyed,
  leaks: (score) => score.leaks,
  "failed scripts": (score) => `${score.failedScripts}/${score.scripts}`,
  "tokens in": (score) => score.inputTokens,
  "tokens out": (score) => score.outputTokens,
  "cost, USD": (score) => score.costUsd?.toFixed(4) ?? "unknown",
  seconds: (score) => score.seconds.toFixed(1),
};

export const HEADER = ["".padEnd(LABEL_WIDTH), ...Object.keys(COLUMNS)].join("  ");

/** Rows are printed as they come, since a local model can take minutes over each. */
export function formatRow(label: string, score: Score): string {
  const cells = Object.entries(COLUMNS).map(([heading, read]) =>
    String(read(score)).padStart(heading.length),
  );

  return [label.padEnd(LABEL_WIDTH), ...cells].join("  ");
}
