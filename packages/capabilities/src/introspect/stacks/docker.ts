import { z } from "zod";
import type { Answer, Application, Command } from "./stack.js";

const COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
const CONTAINER_FORMAT = "{{.Names}}\t{{.State}}\t{{.Status}}\t{{.Image}}";

const inspectSchema = z.array(
  z.object({
    Name: z.string(),
    RestartCount: z.number(),
    State: z.object({ OOMKilled: z.boolean(), StartedAt: z.string() }),
  }),
);

function docker(app: Application, args: readonly string[], isRaw = false): Command {
  return app.program(["docker", ...args], { stacks: ["docker"], isRaw });
}

/** `docker inspect` prints each container's whole environment, of which nothing is kept. */
async function listRestarts(app: Application, signal: AbortSignal): Promise<Answer> {
  const listing = await docker(app, ["ps", "--all", "--quiet"])(signal);
  const ids = listing.output.match(/^\w+$/gm) ?? [];

  if (listing.code !== 0 || ids.length === 0) {
    return listing.code === 0 ? { code: 0, output: "[]" } : listing;
  }

  // A container that was removed meanwhile adds an error beside the list.
  const { code, output } = await docker(app, ["inspect", ...ids], true)(signal);
  const list = /^\[.*\]$/ms.exec(output)?.[0];

  if (!list) {
    return { code: code || 1, output: "docker inspect gave no list of containers." };
  }

  const containers = inspectSchema.parse(JSON.parse(list)).map(({ Name, RestartCount, State }) => ({
    name: Name.replace(/^\//, ""),
    restarts: RestartCount,
    started_at: Math.max(0, Date.parse(State.StartedAt)) || undefined,
    killed_for_memory: State.OOMKilled,
  }));

  return { code: 0, output: JSON.stringify(containers) };
}

export function dockerCommands(app: Application): Record<string, Command> {
  if (!app.isOnPath("docker") || !app.findFile("Dockerfile", ...COMPOSE_FILES)) {
    return {};
  }

  return {
    "docker:ps": docker(app, ["ps", "--all", "--format", CONTAINER_FORMAT]),
    "docker:restarts": (signal) => listRestarts(app, signal),
  };
}
