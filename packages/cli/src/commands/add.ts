import { basename, relative } from "node:path";
import type { Command } from "commander";
import { action } from "../action.js";
import { lines } from "../views/format.js";
import { describeRun } from "../views/run.js";

export function add(program: Command): void {
  program
    .command("add")
    .description("write a new agent's file")
    .argument("<name>", "the agent's name")
    .option("--from <text>", "have the model write a check for this, as a plan")
    .action(
      action(async (session, name: string, { from }: { from?: string }) => {
        if (from !== undefined) {
          const run = await session.traced((watch, signal) =>
            watch.addCheck(name, from, { signal }),
          );

          session.print(run, describeRun);
          session.failIf(!run.plan);

          return;
        }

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
