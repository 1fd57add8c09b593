import { type Command, InvalidArgumentError, Option } from "commander";
import { action } from "../action.js";
import { CommandError } from "../failure.js";
import type { ServiceFile, ServiceOptions } from "../service/service-file.js";
import { visible } from "../terminal/safe-text.js";
import { lines, paragraphs } from "../views/format.js";

const NO_VARIABLES =
  "The service gets none of this shell's variables but PATH: keep keys in the project's .env.";

const FROM_NPX =
  "This watchd runs from npx's cache, which npm may clear. Install it for good, and run this again.";

function hostName(text: string): string {
  if (!/^\w[\w.-]*$/.test(text)) {
    throw new InvalidArgumentError("Expected a name of letters, digits, dots and hyphens.");
  }

  return text;
}

function describeInstalled({ path, commands }: ServiceFile): string {
  return paragraphs(
    `Wrote ${path}. Start it, and follow its output, with:`,
    lines(...commands.map((command) => `  ${command}`)),
  );
}

export function service(program: Command): void {
  program
    .command("service")
    .description("print or install a systemd unit or launchd plist for this folder")
    .option("--install", "write the file, and say how to start it")
    .option("--system", "for the machine, not for your login")
    .option("--run-as <account>", "the account of a system service (default: yours)")
    .option("--worker <host>", "run `worker --host <host>` in place of `up`", hostName)
    .addOption(new Option("--into <dir>", "install in this folder").implies({ install: true }))
    .addOption(
      new Option("--format <name>", "the service manager")
        .choices(["systemd", "launchd"])
        .default(process.platform === "darwin" ? "launchd" : "systemd"),
    )
    .action(
      action(
        async (
          session,
          { install = false, ...options }: ServiceOptions & { install?: boolean },
        ) => {
          const flags = Object.keys(session.settings);

          if (flags.length > 0) {
            throw new CommandError(
              "usage",
              `A service takes no settings as flags. Put ${flags.join(", ")} in watchd.yaml.`,
            );
          }

          const { draftServiceFile, installServiceFile } = await import(
            "../service/service-file.js"
          );
          const file = draftServiceFile(session.dir, options);

          if (install) {
            installServiceFile(file, options);
          }

          session.print({ ...file, installed: install }, (safe) =>
            install ? describeInstalled(safe) : safe.text.trimEnd(),
          );

          session.stderr.write(
            lines(
              !install && `--install writes this to ${visible(file.path)}.`,
              NO_VARIABLES,
              file.text.includes("/_npx/") && FROM_NPX,
            ),
          );
        },
      ),
    );
}
