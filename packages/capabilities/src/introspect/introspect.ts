import { basename, resolve } from "node:path";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { describeFailure, maskAndCut } from "../secrets/masking.js";
import { type InApplication, openApplication } from "./application.js";
import { program } from "./command.js";
import { APPLICATION_STACKS } from "./selectors.js";
import { djangoCommands } from "./stacks/django.js";
import { dockerCommands } from "./stacks/docker.js";
import { laravelCommands } from "./stacks/laravel.js";
import { nodeCommands } from "./stacks/node.js";
import { pm2Commands } from "./stacks/pm2.js";
import { railsCommands } from "./stacks/rails.js";
import type { Command } from "./stacks/stack.js";
import { systemdCommands } from "./stacks/systemd.js";

/** A little over what a program's output is cut to, so that none is cut twice. */
const MAX_OUTPUT_BYTES = 66 * 1024;

/** Each gives its read-only commands by name, and none where its stack is absent. */
const STACKS = [
  laravelCommands,
  djangoCommands,
  railsCommands,
  nodeCommands,
  pm2Commands,
  dockerCommands,
  systemdCommands,
];

const INTERPRETER =
  /^(?:php|python|ruby|node)[\d.]*$|^(?:composer|bundle|rake|rails|poetry|pipenv|uv|npm|npx|yarn|pnpm)$/;

/** A command that starts an interpreter or one of the application's files is the application's. */
function ownerCommand(app: InApplication, argv: readonly string[]): Command {
  const [name = ""] = argv;
  const isInApplication =
    name.includes("/") && resolve(app.readRoot, name).startsWith(`${app.readRoot}/`);

  return INTERPRETER.test(basename(name)) || isInApplication
    ? program(app, argv, { stacks: APPLICATION_STACKS, asOwnerOf: app.readRoot })
    : program(app, argv, { stacks: ["docker"] });
}

/** The owner's come last, so that they replace a built-in command of the same name. */
function availableCommands(app: InApplication): Map<string, Command> {
  const application = openApplication(app);

  const all = [
    ...STACKS.flatMap((commandsOf) => Object.entries(commandsOf(application))),
    ...Object.entries(app.commands ?? {}).map(
      ([name, argv]) => [name, ownerCommand(app, argv)] as const,
    ),
  ];

  return new Map(all.filter(([name]) => app.introspectAllowlist?.includes(name) ?? true));
}

/** Empty when no command applies. */
export function createIntrospect(app: InApplication): Capability[] {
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

      return lookAt(`introspect:${name}`, context, async () => {
        const { code, output } = await command(context.signal).catch((error) => {
          throw error instanceof CapabilityError
            ? error
            : new Error(describeFailure(error, app.mask));
        });

        return { code, output: maskAndCut(output, app.mask, { maxBytes: MAX_OUTPUT_BYTES }) };
      });
    },
  });

  return names.length > 0 ? [introspect] : [];
}
