import type { Command } from "commander";
import { action } from "../action.js";
import { describeStatus } from "../views/status.js";

export function status(program: Command): void {
  program
    .command("status")
    .description("show how things stand; bare `watchd` does too")
    .action(
      action(async (session) => {
        const watch = await session.open();

        session.print(await watch.status(), describeStatus);
      }),
    );
}
