import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import type { Surroundings } from "../options.js";
import { describeFailure, maskData, withSecrets } from "../secrets/masking.js";
import { COMMAND_NAMES, checkCommand } from "./commands.js";

const MAX_COMMANDS = 2000;
const MAX_ARGUMENTS = 6;
const MAX_ARGUMENT_LENGTH = 512;

const argument = z.union([z.string().max(MAX_ARGUMENT_LENGTH), z.number()]);

/** Empty when the owner has named no server. */
export function createRedis(surroundings: Surroundings): Capability[] {
  const servers = new Map(Object.entries(surroundings.redis ?? {}));
  const names = [...servers.keys()].join(", ");
  const timeoutMs = surroundings.limits.sqlTimeoutMs;

  const redis = defineCapability({
    name: "redis",
    description: `Reading commands, as {{"INFO","memory"},{"LLEN","jobs"}}; returns a reply or {error} for each. One of: ${COMMAND_NAMES.join(" ")}. name: ${names}`,
    args: z.object({
      name: z.string(),
      commands: z.array(z.array(argument).min(1).max(MAX_ARGUMENTS)).min(1).max(MAX_COMMANDS),
      db: z.number().int().min(0).optional(),
    }),
    effect: "read",
    async handler({ name, db, ...args }, context) {
      const url = servers.get(name);

      if (url === undefined) {
        throw new CapabilityError("not_found", `there is no such Redis. Use: ${names}.`);
      }

      const commands = args.commands.map((command) => command.map(String));
      const shows = commands.map(checkCommand);
      const mask = withSecrets(surroundings.mask, { env: { url } });
      const { send } = await import("./send.js");
      const deadline = AbortSignal.timeout(timeoutMs);
      const signal = AbortSignal.any([context.signal, deadline]);

      const replies = await lookAt(`redis:${name}`, context, () =>
        send(url, db, commands, signal).catch((error) => {
          const reason = deadline.aborted
            ? `timeout after ${timeoutMs / 1000} s`
            : describeFailure(error, mask);

          throw new CapabilityError(
            "unreadable",
            `Redis ${name} could not be read: ${reason}.`,
            "Report it.",
          );
        }),
      );

      return replies.map((reply, index) =>
        // A list in Lua cannot hold nil.
        maskData(
          reply instanceof Error ? { error: reply.message } : (shows[index]?.(reply) ?? false),
          mask,
        ),
      );
    },
  });

  return servers.size > 0 ? [redis] : [];
}
