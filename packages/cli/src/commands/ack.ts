import type { Command } from "commander";
import { action } from "../action.js";
import { describeIncidents } from "../views/incidents.js";

export function ack(program: Command): void {
  program
    .command("ack")
    .description("stop the repeats of an incident")
    .argument("<id>", "its number, from `watchd incidents`")
    .action(
      action(async (session, id: string) => {
        const watch = await session.open();

        session.print(await watch.ack(id, { by: session.user }), (incident, screen) =>
          describeIncidents([incident], screen),
        );
      }),
    );
}
