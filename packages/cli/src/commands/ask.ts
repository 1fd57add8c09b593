import type { Command } from "commander";
import { action } from "../action.js";
import { concludeRun } from "./conclude-run.js";

export function ask(program: Command): void {
  program
    .command("ask")
    .description("have the model investigate anything")
    .argument("<task...>", 'such as "review the last 10 commits for bugs"')
    .option("--incident <id>", "ask about this incident; any change comes back as a plan")
    .action(
      action(async (session, words: string[], { incident }: { incident?: string }) => {
        const task = words.join(" ");
        const run = await session.traced((watch, signal) => watch.ask(task, { incident, signal }));

        await concludeRun(session, run);
      }),
    );
}
