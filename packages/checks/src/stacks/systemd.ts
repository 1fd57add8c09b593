import type { Answer, Application, Command } from "../application.js";
import { defineManager, readDetails } from "./manager.js";
import type { Service } from "./services.js";

/** Exists only where systemd is the running init, as sd_booted(3) has it. */
const SYSTEMD_MARKER = "/run/systemd/system";

const PROPERTIES = "Id,Type,ActiveState,SubState,Result,NRestarts,ExecMainStartTimestamp";

/** These restart by design: a terminal after each logout, and a user's manager at each login. */
const LOGIN_UNITS = /^([\w-]*getty|user)@/;

function propertiesIn(block: string): Record<string, string | undefined> {
  return Object.fromEntries([...block.matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1)));
}

async function listRestarts(app: Application, signal: AbortSignal): Promise<Answer> {
  const show = app.program(["systemctl", "show", "*.service", `--property=${PROPERTIES}`], {
    env: { TZ: "UTC" },
    isRaw: true,
  });
  const { code, output } = await show(signal);

  const units = output
    .split("\n\n")
    .map(propertiesIn)
    .filter(({ Id, Type, ActiveState }) => Id && Type !== "oneshot" && ActiveState !== "inactive")
    .filter(({ Id = "" }) => !LOGIN_UNITS.test(Id))
    .map(({ Id, SubState, Result, NRestarts, ExecMainStartTimestamp = "" }) => ({
      name: Id,
      // A service that ends well and is started again, such as a poller, is not crashing.
      restarts:
        SubState === "auto-restart" && Result === "success" ? undefined : Number(NRestarts) || 0,
      started_at:
        Date.parse(ExecMainStartTimestamp.replace(/^\w+ (\S+) (\S+) UTC$/, "$1T$2Z")) || undefined,
      killed_for_memory: Result === "oom-kill",
    }));

  return { code, output: code === 0 ? JSON.stringify(units) : output };
}

function commands(app: Application): Record<string, Command> {
  if (!app.isOnPath("systemctl") || !app.findFile(SYSTEMD_MARKER)) {
    return {};
  }

  const flags = ["--failed", "--plain", "--no-legend", "--no-pager"];

  return {
    "systemd:failed": app.program(["systemctl", "list-units", ...flags]),
    "systemd:restarts": (signal) => listRestarts(app, signal),
  };
}

export const systemdCheck = defineManager({
  id: "systemd",
  declaration: { title: "systemd", needs: "It applies where systemd is the running init." },
  commands,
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
