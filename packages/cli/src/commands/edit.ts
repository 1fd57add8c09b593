import { spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import type { Status } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import { CommandError } from "../failure.js";
import type { Session } from "../session.js";
import { describeProblems } from "../views/status.js";

/** A broken file is the one most in need of editing, so it is found by its file name. */
function fileOf({ agents, problems }: Status, name: string): string {
  const files = [...agents, ...problems].map(({ file }) => file);
  const file =
    agents.find((agent) => agent.name === name)?.file ??
    files.find((candidate) => basename(candidate, ".md") === basename(name, ".md"));

  if (!file) {
    throw new CommandError("usage", `There is no agent "${name}". \`watchd add\` makes one.`);
  }

  return file;
}

function openEditor({ screen }: Session, path: string): void {
  const editor = process.env.VISUAL || process.env.EDITOR || "vi";

  // The editor is a shell command, such as `code --wait`. The path stays an argument.
  const { status } = spawnSync("sh", ["-c", `${editor} "$1"`, "sh", path], {
    stdio: ["inherit", screen.stream, "inherit"],
  });

  if (status !== 0) {
    throw new CommandError("refused", `The editor (${editor}) failed. Set EDITOR to choose one.`);
  }
}

export function edit(program: Command): void {
  program
    .command("edit")
    .description("open an agent in $EDITOR, then check it")
    .argument("<agent>", "an agent in agents/")
    .action(
      action(async (session, name: string) => {
        const watch = await session.open();
        const file = fileOf(await watch.status(), name);

        openEditor(session, join(session.dir, file));

        const problems = (await watch.status()).problems.filter((problem) => problem.file === file);

        session.print(
          { file, problems },
          (edited, screen) =>
            describeProblems(edited.problems, screen) ||
            `${screen.color.green("✓")} ${edited.file} loads.`,
        );
        session.failIf(problems.length > 0);
      }),
    );
}
