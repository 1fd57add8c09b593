import type { Run, Watch } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Session } from "../session.js";
import type { RatingInput } from "../terminal/rating-input.js";
import type { Screen } from "../terminal/screen.js";
import { cost, lines, plural, relativeTime } from "../views/format.js";
import { describeRating } from "../views/run.js";

const MAX_RUNS = 1000;
const MAX_PREVIEW_LINES = 12;
const KEYS = "[u]seful [n]eutral [h]armful [s]kip [q]uit, then [space] for a note";

function describeCard(run: Run, position: string, screen: Screen): string {
  const { color } = screen;
  const facts = `${cost(run.cost_usd)}  ${relativeTime(run.started_at)}`;
  const report = screen.markdown(run.result || run.error || "No report.", 4).split("\n");
  const hidden = report.length - MAX_PREVIEW_LINES;

  return lines(
    `\n${color.dim(position)} ${color.bold(run.agent)}  ${color.dim(facts)}`,
    screen.quote(report.slice(0, MAX_PREVIEW_LINES).join("\n"), "  "),
    hidden > 0 && color.dim(`  … ${plural(hidden, "more line")}: watchd show ${run.id}`),
    color.cyan(`  ${KEYS}`),
  );
}

/** Gives the runs that were rated. Each rating is stored as soon as it is given. */
async function triage(
  session: Session,
  watch: Watch,
  runs: readonly Run[],
  input: RatingInput,
): Promise<Run[]> {
  const rated: Run[] = [];

  async function amend(note: string | undefined): Promise<void> {
    const last = rated.at(-1);

    if (note && last?.outcome) {
      rated.splice(-1, 1, await watch.rate(last.id, last.outcome, note));
    }
  }

  for (const [index, run] of runs.entries()) {
    session.say(run, (card, screen) => describeCard(card, `[${index + 1}/${runs.length}]`, screen));

    let answer = await input.next();

    while (answer.choice === "amend") {
      await amend(answer.note);
      answer = await input.next();
    }

    if (answer.choice === "quit") {
      return rated;
    }

    if (answer.choice !== "skip") {
      const ratedRun = await watch.rate(run.id, answer.choice, answer.note);

      rated.push(ratedRun);
      session.say(ratedRun, describeRating);
    }
  }

  await amend(rated.length > 0 ? await input.lastNote() : undefined);

  return rated;
}

export function rate(program: Command): void {
  program
    .command("rate")
    .description("rate the unrated runs, one keypress each")
    .action(
      action(async (session) => {
        const watch = await session.open();
        const runs = (await watch.runs({ awaitsRating: true, limit: MAX_RUNS })).reverse();
        const { keypresses, pipedLines } = await import("../terminal/rating-input.js");
        const input = process.stdin.isTTY ? keypresses(session.screen) : pipedLines();
        const rated = await triage(session, watch, runs, input).finally(() => input.close());

        session.print(rated, ({ length }) =>
          runs.length > 0 ? `\nRated ${length} of ${runs.length}.` : "No run waits for a rating.",
        );
      }),
    );
}
