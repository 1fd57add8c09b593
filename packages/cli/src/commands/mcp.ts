import type { Command } from "commander";
import { action } from "../action.js";
import { CommandError } from "../failure.js";

export function mcp(program: Command): void {
  program
    .command("mcp")
    .description("serve run_lua over stdio to an editor or another agent, read-only")
    .option("--notes", "add finding, resolve, all_clear, report and write_file")
    .action(
      action(async (session, { notes }: { notes?: boolean }) => {
        if (session.options.json) {
          throw new CommandError("usage", "`mcp` takes no --json: its stdout is the protocol.");
        }

        const watch = await session.open();

        if (process.stdin.isTTY) {
          session.stderr.write("Waiting for an MCP client on stdin. Ctrl-C ends it.");
        }

        await watch.serveMcp({ notes, signal: session.interruption() });
      }),
    );
}
