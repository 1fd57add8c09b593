import type { Run } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { describeEvent } from "../views/event.js";
import { dotted, lines, paragraphs, relativeTime } from "../views/format.js";
import { describeRun } from "../views/run.js";

const LABEL_WIDTH = 12;

function describeVerification(verification: Run["verification_before"]): string | null {
  if (!verification) {
    return null;
  }

  const { command, passed, error } = verification;

  return dotted(error ?? (passed ? "passed" : "failed"), command);
}

function describeFacts(run: Run, screen: Screen): string {
  const { allocation, plan } = run;
  const ratings = run.outcome_ratings.map(({ value, source, note }) =>
    dotted(value, `by ${source}`, note),
  );

  const facts = {
    started: dotted(run.started_at, relativeTime(run.started_at), run.trigger, run.late && "late"),
    host: run.host,
    goal: run.goal,
    funding: allocation?.reason,
    before: describeVerification(run.verification_before),
    after: describeVerification(run.verification_after),
    approves: run.approves,
    "decided by": plan?.decided_by,
    "run as": !run.approves && plan?.execution_id,
    rated: lines(...ratings) || (run.awaits_rating && "not yet: `watchd rate`"),
  };

  const rows = Object.entries(facts).map(
    ([label, fact]) => fact && screen.wrap(fact, screen.color.dim(label.padEnd(LABEL_WIDTH))),
  );

  return lines(screen.color.bold(run.id), ...rows);
}

export function show(program: Command): void {
  program
    .command("show")
    .description("show a run in full; -v adds its trace")
    .argument("<id>", "a run's id, or the start of one")
    .action(
      action(async (session, id: string) => {
        const watch = await session.open();
        const run = await watch.show(id);

        if (session.options.verbose) {
          session.say(await watch.timeline(run.id), (events, screen) =>
            lines(...events.map((event) => describeEvent(event, screen, true))).concat("\n"),
          );
        }

        session.print(run, (shown, screen) =>
          paragraphs(describeFacts(shown, screen), describeRun(shown, screen)),
        );
      }),
    );
}
