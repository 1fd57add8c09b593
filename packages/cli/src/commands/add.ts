import { basename, relative } from "node:path";
import type { Command } from "commander";
import { action } from "../action.js";
import { lines } from "../views/format.js";

export function add(program: Command): void {
  program
    .command("add")
    .description("write a new agent's file")
    .argument("<name>", "the agent's name")
    .action(
      action(async (session, name: string) => {
        const { addAgent } = await import("@watch/runtime");
        const file = relative(session.dir, addAgent(session.dir, name));

        session.print({ name: basename(file, ".md"), file }, (added, { color }) =>
          lines(
            `${color.green("+")} ${added.file}`,
            `Write its task with \`watchd edit ${added.name}\`, then try \`watchd run ${added.name}\`.`,
          ),
        );
      }),
    );
}
