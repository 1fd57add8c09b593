import type { Run } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";

type Tone = "green" | "yellow" | "red" | "cyan" | "dim";
type Ending = Pick<Run, "status" | "verdict">;

const STATUSES: Record<Run["status"], { mark: string; tone: Tone }> = {
  running: { mark: "…", tone: "cyan" },
  success: { mark: "✓", tone: "green" },
  quiet: { mark: "·", tone: "dim" },
  satisfied: { mark: "✓", tone: "green" },
  pending: { mark: "?", tone: "yellow" },
  approved: { mark: "✓", tone: "green" },
  rejected: { mark: "–", tone: "dim" },
  superseded: { mark: "–", tone: "dim" },
  expired: { mark: "–", tone: "dim" },
  incomplete: { mark: "✗", tone: "yellow" },
  error: { mark: "✗", tone: "red" },
  interrupted: { mark: "✗", tone: "yellow" },
};

const VERDICTS: Record<NonNullable<Run["verdict"]>, { text: string; tone: Tone }> = {
  unable_to_check: { text: "Unable to check", tone: "red" },
  needs_attention: { text: "Needs attention", tone: "red" },
  minor_issues: { text: "Minor issues", tone: "yellow" },
  all_clear: { text: "All clear", tone: "green" },
};

/** Whether a command that made this run exits 1. The verdict has no say. */
export function hasFailed({ status }: Ending): boolean {
  return ["error", "incomplete", "interrupted"].includes(status);
}

/** A run that worked and found trouble gets no green tick. */
export function markOf({ status, verdict }: Ending, { color }: Screen): string {
  const { mark, tone } = STATUSES[status];
  const isTroubled = verdict && verdict !== "all_clear" && ["success", "quiet"].includes(status);

  return isTroubled ? color[VERDICTS[verdict].tone]("!") : color[tone](mark);
}

export function statusOf({ status }: Ending, { color }: Screen): string {
  return color[STATUSES[status].tone](status);
}

export function verdictOf({ verdict }: Ending, { color }: Screen): string {
  return verdict ? color[VERDICTS[verdict].tone](VERDICTS[verdict].text) : "";
}

/** For a table: the verdict of a run that ended well, else its status. */
export function endingOf(run: Ending, screen: Screen): string {
  const showsVerdict = run.verdict && ["success", "quiet"].includes(run.status);

  return `${markOf(run, screen)} ${showsVerdict ? verdictOf(run, screen) : statusOf(run, screen)}`;
}
