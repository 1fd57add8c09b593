import type { Command } from "commander";
import { action } from "../action.js";

export function reject(program: Command): void {
  program
    .command("reject")
    .description("discard a plan")
    .argument("<id>", "a pending run's id, or the start of one")
    .action(
      action(async (session, id: string) => {
        const watch = await session.open();

        session.print(await watch.reject(id, { by: session.user }), (run) => `rejected ${run.id}`);
      }),
    );
}
