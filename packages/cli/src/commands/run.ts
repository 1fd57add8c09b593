import type { Command } from "commander";
import { action } from "../action.js";
import { concludeRun } from "./conclude-run.js";

export function run(program: Command): void {
  program
    .command("run")
    .description("run an agent now; with no name, the health check")
    .argument("[agent]", "an agent in agents/", "health")
    .action(
      action(async (session, agent: string) => {
        const run = await session.traced((watch, signal) => watch.run(agent, { signal }));

        await concludeRun(session, run);
      }),
    );
}
