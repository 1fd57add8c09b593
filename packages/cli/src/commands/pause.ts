import type { Command } from "commander";
import { action } from "../action.js";

export function pause(program: Command): void {
  program
    .command("pause")
    .description("hold back scheduled runs")
    .argument("[agent]", "only this agent's")
    .action(
      action(async (session, agent: string | undefined) => {
        const watch = await session.open();

        await watch.pause(agent);

        session.print({ agent: agent ?? null, paused: true }, ({ agent: name }) =>
          name
            ? `Paused ${name}, until \`watchd resume ${name}\`.`
            : "Paused every agent, until `watchd resume`.",
        );
      }),
    );
}
