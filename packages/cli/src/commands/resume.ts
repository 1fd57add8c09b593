import type { Command } from "commander";
import { action } from "../action.js";

export function resume(program: Command): void {
  program
    .command("resume")
    .description("end a pause")
    .argument("[agent]", "only this agent's")
    .action(
      action(async (session, agent: string | undefined) => {
        const watch = await session.open();

        await watch.resume(agent);

        session.print(
          { agent: agent ?? null, paused: false },
          ({ agent: name }) => `Resumed ${name ?? "every agent"}.`,
        );
      }),
    );
}
