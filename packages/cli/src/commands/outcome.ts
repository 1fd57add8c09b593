import type { Outcome } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import { describeRating } from "../views/run.js";

export function outcome(program: Command): void {
  program
    .command("outcome")
    .description("rate a run useful, neutral or harmful")
    .argument("<id>", "a run's id, or the start of one")
    .argument("<value>", "useful, neutral or harmful")
    .argument("[note...]", "why, in any words")
    .action(
      action(async (session, id: string, value: Outcome, words: string[]) => {
        const watch = await session.open();

        session.print(await watch.rate(id, value, words.join(" ")), describeRating);
      }),
    );
}
