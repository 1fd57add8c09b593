import type { Command } from "commander";
import { action } from "../action.js";
import { describeHosts } from "../views/fleet.js";

export function hosts(program: Command): void {
  const command = program
    .command("hosts")
    .description("list a fleet's hosts, or retire one")
    .action(
      action(async (session) => {
        const watch = await session.open();

        session.print((await watch.status({ recentRuns: 0 })).hosts, describeHosts);
      }),
    );

  command
    .command("retire")
    .description("stop expecting a host that is gone for good")
    .argument("<host>", "its name")
    .action(
      action(async (session, host: string) => {
        const watch = await session.open();

        await watch.retireHost(host);
        session.print({ retired: host }, ({ retired }) => `${retired} is retired.`);
      }),
    );
}
