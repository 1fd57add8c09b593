import { z } from "zod";
import type { Answer, Application, Command } from "../application.js";
import { defineManager, readDetails } from "./manager.js";
import type { Service } from "./services.js";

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

function commands(app: Application): Record<string, Command> {
  if (!app.isOnPath("docker") || !app.findFile("Dockerfile", ...COMPOSE_FILES)) {
    return {};
  }

  return {
    "docker:ps": docker(app, ["ps", "--all", "--format", CONTAINER_FORMAT]),
    "docker:restarts": (signal) => listRestarts(app, signal),
  };
}

function conditionOf(state: string, status: string): Service["condition"] {
  // 0 is a job that finished, and 143 a container that somebody stopped.
  const hasCrashed = /^Exited \((?!0\)|143\))\d+\)/.test(status);

  if (state === "restarting" || status.includes("(unhealthy)")) {
    return "failing";
  }

  if (state === "dead" || hasCrashed) {
    return "failed";
  }

  return state === "running" ? "up" : "stopped";
}

export const dockerCheck = defineManager({
  id: "docker",
  declaration: {
    title: "Docker",
    needs:
      "It applies where there is a Dockerfile or a Compose file, and the user must be allowed to run `docker`. It follows Docker's documented output, and is not tested against a running engine.",
  },
  commands,
  command: {
    name: "docker:ps",
    isOptional: true,
    permissionRemedy: "Add this user to the `docker` group.",
  },
  goneTitle: "Docker does not answer any more",
  firstStep: (name) => `docker logs --tail 50 ${name}`,

  async list({ code, output }, sources) {
    const services = [...output.matchAll(/^([^\t\n]+)\t(\w+)\t([^\t\n]+)\t/gm)].map(
      ([, name = "", state = "", status = ""]) => ({
        name,
        status,
        condition: conditionOf(state, status),
      }),
    );

    return code === 0 ? readDetails(sources, "docker:restarts", services) : undefined;
  },
});
