import { once } from "node:events";
import type { Command } from "commander";
import { action, wholeNumber } from "../action.js";

const DEFAULT_PORT = 7117;

export function ui(program: Command): void {
  program
    .command("ui")
    .description("serve the dashboard on this machine")
    .option("--port <number>", "0 takes any free one", wholeNumber, DEFAULT_PORT)
    .action(
      action(async (session, { port }: { port: number }) => {
        const { serveDashboard } = await import("@watch/dashboard");
        const { url, close } = await serveDashboard(await session.open(), { port });
        const stopped = once(session.interruption(), "abort");

        session.print({ url }, () => url);
        session.stderr.write("Whoever has this address can approve plans. Ctrl-C stops it.");

        await stopped;
        await close();
      }),
    );
}
