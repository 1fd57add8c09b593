import type { Run } from "@watch/runtime";
import type { Screen } from "../terminal/screen.js";
import {
  cost,
  dotted,
  duration,
  lines,
  paragraphs,
  plural,
  relativeTime,
  tokens,
} from "./format.js";
import { markOf, statusOf, verdictOf } from "./labels.js";
import { describeCalls, describePlan } from "./plan.js";

export function describeUndelivered(message: Run["undelivered"][number]): string {
  const { channel, state, attempts, error } = message;
  const fate = state === "refused" ? "refused" : `${plural(attempts, "attempt")}, will retry`;

  return `undelivered to ${channel} (${fate})${error ? `: ${error}` : ""}`;
}

export function describeChoices({ id, plan }: Run, { color }: Screen): string {
  return lines(
    `  ${color.cyan(`watchd approve ${id}`)}`,
    `  ${color.cyan(`watchd reject ${id}`)}`,
    plan && color.dim(`  expires ${relativeTime(plan.expires_at)}`),
  );
}

function describeBody(run: Run, screen: Screen): string {
  const { plan, result } = run;

  if (plan && run.status === "pending") {
    const isRepeated = result.trim() === plan.explanation.trim();

    return paragraphs(
      !isRepeated && screen.markdown(result),
      screen.color.bold("This plan waits for your approval"),
      describePlan(plan, screen),
      describeChoices(run, screen),
    );
  }

  return paragraphs(screen.markdown(result), plan && describeCalls(plan, screen));
}

export function describeEnding(run: Run, screen: Screen): string {
  const { color } = screen;
  const took = run.status !== "running" && `in ${duration(run.duration_ms)}`;
  const headline = [statusOf(run, screen), took, `(${cost(run.cost_usd)})`].filter(Boolean);
  const usage = run.model && dotted(run.model, plural(run.turns, "step"), tokens(run));

  return lines(
    dotted(
      `${markOf(run, screen)} ${color.bold(run.agent)} ${headline.join(" ")}`,
      run.verdict && color.bold(verdictOf(run, screen)),
    ),
    run.error && screen.wrap(color.red(run.error), "  "),
    ...run.undelivered.map((message) =>
      screen.wrap(color.yellow(describeUndelivered(message)), "  "),
    ),
    usage && screen.wrap(color.dim(usage), "  "),
    run.report_path && color.dim(`  ${run.report_path}`),
  );
}

/** The report, then how the run ended, which is what stays on the screen. */
export function describeRun(run: Run, screen: Screen): string {
  return paragraphs(describeBody(run, screen), describeEnding(run, screen));
}

export function describeRating({ id, outcome }: Run): string {
  return `rated ${id} ${outcome}`;
}
