import { basename, resolve } from "node:path";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { describeFailure } from "../secrets/masking.js";
import { type Application, type Command, type Commands, program } from "./command.js";
import { laravelCommands } from "./laravel.js";
import { nodeCommands } from "./node.js";
import { APPLICATION_STACKS } from "./selectors.js";
import { djangoCommands, dockerCommands, railsCommands, systemdCommands } from "./stacks.js";

const INTERPRETER =
  /^(?:php|python|ruby|node)[\d.]*$|^(?:composer|bundle|rake|rails|poetry|pipenv|uv|npm|npx|yarn|pnpm)$/;

/** A command that starts an interpreter or one of the application's files is the application's. */
function ownerCommand(app: Application, argv: readonly string[]): Command {
  const [name = ""] = argv;
  const isInApplication =
    name.includes("/") && resolve(app.readRoot, name).startsWith(`${app.readRoot}/`);

  return INTERPRETER.test(basename(name)) || isInApplication
    ? program(app, argv, { stacks: APPLICATION_STACKS, asOwnerOf: app.readRoot })
    : program(app, argv, { stacks: ["docker"] });
}

function ownerCommands(app: Application): Commands {
  return Object.fromEntries(
    Object.entries(app.commands ?? {}).map(([name, argv]) => [name, ownerCommand(app, argv)]),
  );
}

/** The owner's come last, so that they replace a built-in command of the same name. */
const SOURCES = [
  laravelCommands,
  nodeCommands,
  djangoCommands,
  railsCommands,
  dockerCommands,
  systemdCommands,
  ownerCommands,
];

function availableCommands(app: Application): Map<string, Command> {
  const all = SOURCES.flatMap((source) => Object.entries(source(app)));

  return new Map(all.filter(([name]) => app.introspectAllowlist?.includes(name) ?? true));
}

/** Empty when no command applies. */
export function createIntrospect(app: Application): Capability[] {
  const commands = availableCommands(app);
  const names = [...commands.keys()];

  const introspect = defineCapability({
    name: "introspect",
    description: `Run a read-only command; returns {code, output}. One of: ${names.join(", ")}`,
    args: z.object({ command: z.string().optional() }),
    effect: "read",
    handler({ command: name }, context) {
      if (name === undefined) {
        return names;
      }

      const command = commands.get(name);

      if (!command) {
        throw new CapabilityError(
          "denied",
          `that command is not available. Give one of these, with no arguments: ${names.join(", ")}.`,
        );
      }

      return lookAt(`introspect:${name}`, context, () =>
        command(context.signal).catch((error) => {
          throw error instanceof CapabilityError
            ? error
            : new Error(describeFailure(error, app.mask));
        }),
      );
    },
  });

  return names.length > 0 ? [introspect] : [];
}
