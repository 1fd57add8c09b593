import { z } from "zod";
import { defineManager } from "./manager.js";
import type { Service } from "./services.js";

const CONDITIONS: Record<string, Service["condition"]> = {
  errored: "failing",
  "waiting restart": "failing",
  stopping: "stopped",
  stopped: "stopped",
};

const listSchema = z.array(
  z.object({
    name: z.string(),
    status: z.string(),
    restarts: z.number().optional(),
    started_at: z.number().optional(),
  }),
);

/** The processes of a cluster share a name, and the one that fares worst speaks for it. */
function servicesIn(output: string): Service[] {
  const processes = listSchema.parse(JSON.parse(output));
  const worstLast = processes
    .map(({ started_at, ...entry }): Service => {
      const restartsOfEach = processes
        .filter(({ name }) => name === entry.name)
        .map(({ restarts = 0 }) => restarts);

      return {
        ...entry,
        restartsOfEach,
        startedAt: started_at,
        condition: CONDITIONS[entry.status] ?? "up",
      };
    })
    .sort(
      (left, right) =>
        Number(left.condition === "failing") - Number(right.condition === "failing") ||
        (left.restarts ?? 0) - (right.restarts ?? 0),
    );

  return [...new Map(worstLast.map((service) => [service.name, service])).values()];
}

function isApplication(name: string): boolean {
  return !name.startsWith("pm2-");
}

export const pm2Check = defineManager({
  id: "pm2",
  declaration: {
    title: "pm2",
    needs:
      "It applies where there is a `package.json`, and pm2 has been started in `PM2_HOME` or `~/.pm2`.",
  },
  command: { name: "pm2:list" },
  goneTitle: "pm2 is not running the application any more",
  firstStep: (name) => `pm2 logs ${name} --err --nostream`,

  async list({ code, output }, _sources, known) {
    const services = code === 0 ? servicesIn(output) : undefined;

    // After `pm2 kill`, the next pm2 command that anyone types starts a daemon with only its modules.
    const isKilled =
      known.some(isApplication) && !services?.some(({ name }) => isApplication(name));

    return services && !isKilled ? { services } : undefined;
  },
});
