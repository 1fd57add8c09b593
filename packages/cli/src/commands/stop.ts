import type { Command } from "commander";
import { action } from "../action.js";

export function stop(program: Command): void {
  program
    .command("stop")
    .description("stop this folder's scheduler, and wait for it")
    .action(
      action(async (session) => {
        const watch = await session.open();

        session.print({ stopped: await watch.stop() }, ({ stopped }) =>
          stopped ? "The scheduler has stopped." : "No scheduler is running in this folder.",
        );
      }),
    );
}
