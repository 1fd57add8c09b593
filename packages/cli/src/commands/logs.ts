import type { Command } from "commander";
import { action, wholeNumber } from "../action.js";
import { describeRuns } from "../views/runs.js";

interface LogsOptions {
  limit: number;
  before?: string;
}

export function logs(program: Command): void {
  program
    .command("logs")
    .description("list runs, newest first")
    .argument("[agent]", "only this agent's")
    .option("-n, --limit <count>", "how many", wholeNumber, 20)
    .option("--before <id>", "only runs older than this one")
    .action(
      action(async (session, agent: string | undefined, { limit, before }: LogsOptions) => {
        const watch = await session.open();

        session.print(await watch.runs({ agent, limit, before }), (runs, screen) =>
          runs.length > 0 ? describeRuns(runs, screen) : "No runs. `watchd run` makes one.",
        );
      }),
    );
}
