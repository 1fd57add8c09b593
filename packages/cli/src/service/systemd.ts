import { homedir } from "node:os";
import { join } from "node:path";
import { lines, paragraphs } from "../views/format.js";
import {
  type Manager,
  RESTART_DELAY_SECONDS,
  type Service,
  STOP_TIMEOUT_SECONDS,
  UNPRINTABLE,
} from "./service.js";

/** systemd refuses these in a program's own path, however they are escaped. */
const UNFIT_IN_PROGRAM = /["'\\$\p{Cc}]/u;

function asBytes(character: string): string {
  return Buffer.from(character).toString("hex").replace(/../g, "\\x$&");
}

function escapeText(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%").replace(UNPRINTABLE, asBytes);
}

function commandLine({ command }: Service): string {
  const launcher = UNFIT_IN_PROGRAM.test(command[0]) ? ["/bin/sh", "-c", 'exec "$@"', "sh"] : [];

  return [...launcher, ...command]
    .map((word) => `"${escapeText(word).replace(/\$/g, "$&$&")}"`)
    .join(" ");
}

// There is no WorkingDirectory, which cannot be quoted. The command names the folder with -C.
function render(service: Service): string {
  const { dir, account, searchPath } = service;

  return paragraphs(
    lines(
      "[Unit]",
      `Description=Watch (${escapeText(dir)})`,
      account && "Wants=network-online.target\nAfter=network-online.target",
      "StartLimitIntervalSec=0",
    ),
    lines(
      "[Service]",
      `ExecStart=${commandLine(service)}`,
      `Environment="PATH=${escapeText(searchPath)}"`,
      account && `User=${account}`,
      "Restart=on-failure",
      `RestartSec=${RESTART_DELAY_SECONDS}`,
      "# Only watchd gets SIGTERM, so that the commands of its runs can finish.",
      "KillMode=mixed",
      `TimeoutStopSec=${STOP_TIMEOUT_SECONDS}`,
    ),
    lines("[Install]", `WantedBy=${account ? "multi-user" : "default"}.target`),
  );
}

export const systemd: Manager = {
  render,
  comment: (text) => `# ${text}`,

  pathOf({ name, account }) {
    const configDir = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");

    return join(
      account ? "/etc/systemd/system" : join(configDir, "systemd/user"),
      `${name}.service`,
    );
  },

  commandsFor(service, path) {
    const { name, account } = service;
    const run = (program: string, ...args: string[]): string[] =>
      account ? ["sudo", program, ...args] : [program, "--user", ...args];

    return [
      // Without lingering, a user's services end with the last login.
      ...(account ? [] : [["loginctl", "enable-linger"]]),
      run("systemctl", "daemon-reload"),
      run("systemctl", "enable", path === this.pathOf(service) ? name : path),
      run("systemctl", "restart", name),
      run("journalctl", "--follow", "--unit", name),
    ];
  },
};
