import type { Plan, Run } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import { lines, paragraphs, relativeTime } from "./format.js";

type PlanCall = Plan["calls"][number];

const PROGRESS: Record<PlanCall["state"], string> = {
  waiting: "did not run",
  started: "was started, and may or may not have taken effect",
  done: "ran",
  failed: "failed",
};

function paintDiffLine(line: string, { color }: Screen): string {
  const paint = { "+": color.green, "-": color.red, "@": color.cyan }[line.charAt(0)];

  return paint ? paint(line) : line;
}

function describeCall(call: PlanCall, heading: string, screen: Screen): string {
  const preview = call.preview
    .split("\n")
    .map((line) => (call.format === "diff" ? paintDiffLine(line, screen) : line));

  return lines(heading, screen.quote(preview.join("\n"), "   "));
}

/** Every call in full, and how far each got once the plan has been carried out. */
export function describeCalls({ calls, execution_id }: Plan, screen: Screen): string {
  const described = calls.map((call, index) => {
    const heading = screen.color.bold(`${index + 1}. ${call.name}`);

    return describeCall(
      call,
      execution_id ? `${heading} ${PROGRESS[call.state]}` : heading,
      screen,
    );
  });

  return paragraphs(...described);
}

/** All that approving agrees to. The explanation is not rendered: markup could hide part of it. */
export function describePlan(plan: Plan, screen: Screen): string {
  return paragraphs(
    plan.explanation && screen.quote(screen.wrap(plan.explanation.trim(), "", 2)),
    describeCalls(plan, screen),
    screen.wrap(screen.color.yellow(plan.effect)),
  );
}

/** A pending run's plan, under a line that says whose it is. */
export function describeProposal(run: Run, screen: Screen): string {
  const { color } = screen;
  const heading = `${color.bold(run.id)} ${color.dim(`proposed ${relativeTime(run.started_at)}`)}`;

  return paragraphs(heading, run.plan && describePlan(run.plan, screen));
}
