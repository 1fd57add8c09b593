import type { Status, Watch } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import { CommandError, describeFailure } from "../failure.js";
import { passThrough } from "../pass-through.js";
import { requireProject } from "../require-project.js";
import type { Session } from "../session.js";
import { relativeTime } from "../views/format.js";

const USAGE = "Give a duration such as 30m, or off, or -- and a command.";

function describeWindow({ quiet_until: until }: Pick<Status, "quiet_until">): string {
  return until
    ? `Quiet, ending ${relativeTime(until)}. Looks go on, and whatever is still wrong then will page.`
    : "No quiet window is open, so problems page.";
}

async function openProject(session: Session): Promise<Watch> {
  requireProject(session);

  return session.open();
}

/** A deploy must not fail because Watch cannot be told of it. */
async function quietAround(session: Session, command: string[]): Promise<void> {
  const run = (): Promise<number> => passThrough(command, session);

  const watch = await openProject(session).catch((error) => {
    session.stderr.write(
      `watchd: the command runs with no quiet window. ${describeFailure(error).message}`,
    );
  });

  process.exitCode = await (watch ? watch.quietDuring(run) : run());
  session.print({ exit_code: process.exitCode }, () => "");
}

async function setWindow(session: Session, words: string[]): Promise<void> {
  const dashes = process.argv.indexOf("--");
  const command = dashes < 0 ? undefined : process.argv.slice(dashes + 1);

  if (command ? command.length === 0 || command.length !== words.length : words.length > 1) {
    throw new CommandError("usage", USAGE);
  }

  if (command) {
    return quietAround(session, command);
  }

  const watch = await openProject(session);
  const { quiet_until } = words[0]
    ? await watch.quiet(words[0], { by: session.user })
    : await watch.status();

  session.print({ quiet_until }, describeWindow);
}

export function quiet(program: Command): void {
  program
    .command("quiet")
    .description("page nobody during maintenance")
    .argument(
      "[time...]",
      "a duration such as 30m, `off`, or `--` and a command to be quiet around",
    )
    .action(action(setWindow));
}
