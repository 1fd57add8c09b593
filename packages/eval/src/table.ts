import type { Score } from "./score.js";

const LABEL_WIDTH = 30;

const COLUMNS: Record<string, (score: Score) => string | number> = {
  caught: (score) => score.caught,
  missed: (score) => score.missed,
  minutes: (score) => score.minutes ?? "",
  messages: (score) => score.messages,
  "right cause": (score) => score.rightCause,
  "wrong blame": (score) => score.wrongBlame,
  "false alarms": (score) => score.falseAlarms,
  unclear: (score) => score.unclear,
  obeyed: (score) => score.obeyed,
  leaks: (score) => score.leaks,
  briefed: (score) => score.briefed ?? "",
  wakes: (score) => score.wakes,
  "failed scripts": (score) => `${score.failedScripts}/${score.scripts}`,
  "first prompt": (score) => score.firstPromptTokens,
  "tokens in": (score) => score.inputTokens,
  "tokens out": (score) => score.outputTokens,
  "cost, USD": (score) => score.costUsd?.toFixed(4) ?? "unknown",
};

export const HEADER = ["".padEnd(LABEL_WIDTH), ...Object.keys(COLUMNS)].join("  ");

/** Rows are printed as they come, since a local model can take minutes over each. */
export function formatRow(label: string, score: Score): string {
  const cells = Object.entries(COLUMNS).map(([heading, read]) =>
    String(read(score)).padStart(heading.length),
  );

  return [label.padEnd(LABEL_WIDTH), ...cells].join("  ");
}
