import type { Command } from "commander";
import { action } from "../action.js";
import { HOST_OPTION, keepWatching } from "./up.js";

export function worker(program: Command): void {
  program
    .command("worker")
    .description("run what a fleet's schedulers offer to this host")
    .option(...HOST_OPTION)
    .action(
      action((session, { host }: { host?: string }) =>
        keepWatching(session, { host, role: "worker" }),
      ),
    );
}
