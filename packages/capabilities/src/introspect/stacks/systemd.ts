import type { Answer, Application, Command } from "./stack.js";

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

export function systemdCommands(app: Application): Record<string, Command> {
  if (!app.isOnPath("systemctl") || !app.findFile(SYSTEMD_MARKER)) {
    return {};
  }

  const flags = ["--failed", "--plain", "--no-legend", "--no-pager"];

  return {
    "systemd:failed": app.program(["systemctl", "list-units", ...flags]),
    "systemd:restarts": (signal) => listRestarts(app, signal),
  };
}
