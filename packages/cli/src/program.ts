import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { COMMAND_GROUPS } from "./commands/index.js";
import { toJson } from "./terminal/safe-text.js";

const EXAMPLES = `
Examples:
  watchd run                      check this folder and host now
  watchd ask "review the last 10 commits for bugs" --model haiku
  watchd init && watchd up        keep watching

Exit codes: 0 done, 1 failed or refused, 2 wrong usage or settings.`;

/** Without `[options]`, which would leave the descriptions too little room in 80 columns. */
function subcommandTerm(command: Command): string {
  return `${command.name()} ${command.usage().replace("[options]", "").trim()}`.trim();
}

/** The program's own options are accepted before and after the command. */
export function createProgram({ json }: { json: boolean }): Command {
  const program = new Command("watchd")
    .description("Small AI agents that watch a live application.")
    .option("-C, --dir <dir>", "work in this project folder")
    .option("--json", "print exactly one JSON value on stdout")
    .option("-v, --verbose", "add the model's reasoning and Lua to the trace")
    .version(manifest.version, "-V, --version", "print the version")
    .helpOption("-h, --help", "print help")
    .helpCommand("help [command]", "print a command's help")
    .configureHelp({ showGlobalOptions: true, subcommandTerm })
    .configureOutput({
      writeOut: (text) => process.stdout.write(json ? `${toJson(text.trimEnd())}\n` : text),
      outputError: () => undefined,
    })
    .exitOverride();

  program
    .optionsGroup("Settings, over the environment and watchd.yaml:")
    .option("--model <name>", "the model of agents that name none")
    .option("--provider <name>", "who serves it, such as anthropic or ollama")
    .option("--base-url <url>", "the provider's address")
    .option("--max-turns <count>", "model steps in a run")
    .option("--daily-budget <usd>", "what all agents may spend in a day")
    .option("--read-root <dir>", "the application's folder");

  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(heading);

    for (const declare of commands) {
      declare(program);
    }
  }

  return program.addHelpText("after", json ? "" : EXAMPLES);
}
