import type { Command } from "commander";
import { action, wholeNumber } from "../action.js";
import { describeRuns } from "../views/runs.js";

const MAX_RUNS_SINCE = 1000;

interface LogsOptions {
  limit?: number;
  before?: string;
  since?: string;
  /** False under `--no-quiet`. */
  quiet: boolean;
}

export function logs(program: Command): void {
  program
    .command("logs")
    .description("list runs, newest first")
    .argument("[agent]", "only this agent's")
    .option("-n, --limit <count>", "how many; default 20, or 1,000 with --since", wholeNumber)
    .option("--before <id>", "only runs older than this one")
    .option("--since <time>", "only runs since a time, such as 12h, 22:00 or 2027-03-01")
    .option("--no-quiet", "leave out the runs that found nothing new")
    .action(
      action(async (session, agent: string | undefined, options: LogsOptions) => {
        const { before, since, quiet, limit = since ? MAX_RUNS_SINCE : undefined } = options;
        const except = quiet ? undefined : (["quiet", "satisfied"] as const);
        const none = since || !quiet ? "No such runs." : "No runs. `watchd run` makes one.";
        const watch = await session.open();

        session.print(await watch.runs({ agent, limit, before, since, except }), (runs, screen) =>
          runs.length > 0 ? describeRuns(runs, screen) : none,
        );
      }),
    );
}
