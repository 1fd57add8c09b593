import type { Run } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { dotted, lines, relativeTime, usd } from "./format.js";
import { endingOf } from "./labels.js";
import { describeUndelivered } from "./run.js";

function notesOn(run: Run, screen: Screen): string {
  const { color } = screen;

  return lines(
    run.error && screen.clip(`  ${color.dim(run.error)}`),
    ...run.undelivered.map((message) =>
      screen.wrap(color.yellow(describeUndelivered(message)), "  "),
    ),
  );
}

export function describeRuns(runs: readonly Run[], screen: Screen): string {
  return screen.table({
    head: ["RUN", "RESULT", "COST", "WHEN"],
    alignRight: ["COST"],
    rows: runs.map((run) => [
      run.id,
      endingOf(run, screen),
      usd(run.cost_usd),
      dotted(
        relativeTime(run.started_at),
        run.late && "late",
        run.outcome ?? (run.awaits_rating && "unrated"),
      ),
    ]),
    notes: runs.map((run) => notesOn(run, screen)),
  });
}
