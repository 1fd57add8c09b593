import type { Command } from "commander";
import { action } from "../action.js";
import { describeDiscovery, describeWriting } from "../views/discovery.js";
import { paragraphs } from "../views/format.js";

export function discover(program: Command): void {
  program
    .command("discover")
    .description("find the site, database, queue and logs to watch")
    .option("--write", "add them to watchd.yaml")
    .action(
      action(async (session, { write }: { write?: boolean }) => {
        const runtime = await import("@watch/runtime");
        const { dir, settings } = session;

        session.print(await runtime.discover({ dir, settings, write }), (safe, screen) =>
          paragraphs(describeDiscovery(safe, screen), describeWriting(safe)),
        );
      }),
    );
}
