import type { Run, Status } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { dotted, plural, usd } from "./format.js";
import { markOf, statusOf, verdictOf } from "./labels.js";

/** What the event at a run's end tells, and the rest of the run if it is at hand. */
type Brief = Pick<Run, "agent" | "status" | "verdict" | "error" | "cost_usd"> & Partial<Run>;

const AGENT_WIDTH = 12;

/** `23:08`, on the project's clock. */
export function timeOfDay(timeZone: string, { color }: Screen): string {
  return color.dim(new Date().toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" }));
}

function gistOf(run: Brief, screen: Screen): string | undefined {
  if (run.status === "pending") {
    return "a plan waits: watchd pending";
  }

  const worst = run.findings?.find(({ severity }) => severity === "major") ?? run.findings?.[0];

  return run.error ?? worst?.title ?? screen.markdown(run.result ?? "");
}

/** One run in one line. */
export function describeBriefly(run: Brief, screen: Screen): string {
  return dotted(
    `${markOf(run, screen)} ${run.agent.padEnd(AGENT_WIDTH)} ${usd(run.cost_usd)}  ` +
      (run.status === "success" ? verdictOf(run, screen) || "done" : statusOf(run, screen)),
    run.late && "late",
    gistOf(run, screen),
  );
}

export function describeStart({ agents }: Status): string {
  const armed = agents.filter(({ schedule, paused }) => schedule && !paused).length;
  const paused = agents.filter(({ schedule }) => schedule).length - armed;

  return armed + paused > 0
    ? dotted(`${plural(armed, "agent")} armed`, paused && `${paused} paused`, "Ctrl-C stops")
    : "No agent has a schedule yet. New and edited files are picked up as you save them.";
}
