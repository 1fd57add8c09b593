import { defineManager, readDetails } from "./manager.js";
import type { Service } from "./services.js";

export const systemdCheck = defineManager({
  id: "systemd",
  declaration: { title: "systemd", needs: "It applies where systemd is the running init." },
  command: {
    name: "systemd:failed",
    isOptional: true,
    permissionRemedy: "Let this user reach the system's D-Bus.",
  },
  goneTitle: "systemd does not answer any more",
  firstStep: (name) => `journalctl -u ${name} -n 50`,

  async list({ code, output }, sources) {
    const failed = [...output.matchAll(/(\S+\.[a-z]+) +\S+ +failed/g)].map(
      ([, name = ""]): Service => ({ name, condition: "failed", status: "failed" }),
    );

    return code === 0 ? readDetails(sources, "systemd:restarts", failed) : undefined;
  },
});
