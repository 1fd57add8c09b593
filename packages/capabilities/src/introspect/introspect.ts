import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { describeFailure } from "../secrets/masking.js";
import { type Application, type Command, type Commands, program } from "./command.js";
import { laravelCommands } from "./laravel.js";
import { nodeCommands } from "./node.js";
import { djangoCommands, dockerCommands, railsCommands, systemdCommands } from "./stacks.js";

function ownerCommands(app: Application): Commands {
  return Object.fromEntries(
    Object.entries(app.commands ?? {}).map(([name, argv]) => [name, program(app, argv)]),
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
