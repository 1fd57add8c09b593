import { defineManager, readDetails } from "./manager.js";
import type { Service } from "./services.js";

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
