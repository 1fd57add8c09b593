import { z } from "zod";
import { type Check, type Declaration, defineCheck, type Gap, type Sources } from "../check.js";
import { reasonOf } from "../text.js";
import { judgeServices, type Service, type State, stateSchema } from "./services.js";
import {
  type Answer,
  askCommand,
  isExpected,
  listCommands,
  type StatusCommand,
} from "./status-commands.js";

const detailsSchema = z.array(
  z.object({
    name: z.string(),
    restarts: z.number().optional(),
    started_at: z.number().optional(),
    killed_for_memory: z.boolean(),
  }),
);

interface Listing {
  services: Service[];
  gaps?: Gap[];
}

interface Manager {
  /** It also starts each key: `docker:web`. */
  id: string;
  declaration: Pick<Declaration, "title" | "needs">;
  command: Pick<StatusCommand, "name" | "isOptional" | "permissionRemedy">;
  /** The title for when the manager answered before and now does not. */
  goneTitle: string;
  /** The command that shows why a service failed. */
  firstStep(name: string): string;
  /** Undefined if the output is no answer. `known` are the services of the last look. */
  list(answer: Answer, sources: Sources, known: readonly string[]): Promise<Listing | undefined>;
}

/** Adds what a second command knows of restarts. A service that only it names is running. */
export async function readDetails(
  { shared, call }: Sources,
  command: string,
  listed: Service[],
): Promise<Listing> {
  if (!(await shared(listCommands)).includes(command)) {
    return { services: listed };
  }

  const services = new Map(listed.map((service) => [service.name, service]));

  try {
    const { code, output } = await call<Answer>("introspect", { command });

    if (code !== 0) {
      throw new Error(output);
    }

    for (const { name, ...details } of detailsSchema.parse(JSON.parse(output))) {
      services.set(name, {
        ...(services.get(name) ?? { name, condition: "up", status: "running" }),
        restarts: details.restarts,
        startedAt: details.started_at,
        wasKilledForMemory: details.killed_for_memory,
      });
    }

    return { services: [...services.values()] };
  } catch (error) {
    return {
      services: listed,
      gaps: [{ kind: "skipped", subject: command, reason: reasonOf(error), hides: [] }],
    };
  }
}

/** A check of whatever a service manager runs. It has a state once the manager has answered. */
export function defineManager(manager: Manager): Check<State> {
  const { id, command } = manager;

  const raises = {
    [`${id}:*`]:
      "A service is down, or has restarted three times less than six minutes apart, or its manager calls it unhealthy or killed for lack of memory. This is major, unless it has been down ever since the first look.",
    [`command:${command.name}`]: "The manager answered before, and now does not. This is major.",
  };

  return defineCheck({
    id,
    declaration: { ...manager.declaration, raises },
    state: stateSchema,
    applies: (context) => isExpected(context, command.name, context.state !== undefined),

    look(context) {
      const { state, now } = context;

      const status: StatusCommand<State> = {
        ...command,
        keys: [`${id}:*`],
        silenced: {
          severity: "major",
          title: manager.goneTitle,
          facts: { cause: "process_down", kind: "state" },
        },
        async read(answer) {
          const listing = await manager.list(answer, context, Object.keys(state?.services ?? {}));

          return (
            listing && {
              ...judgeServices(manager, listing.services, state, now),
              gaps: listing.gaps,
            }
          );
        },
      };

      return askCommand(context, status, state !== undefined);
    },
  });
}
