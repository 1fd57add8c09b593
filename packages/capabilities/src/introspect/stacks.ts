import { existsSync } from "node:fs";
import { type Application, appProgram, type Command, type Commands, program } from "./command.js";
import { findFile, isOnPath } from "./detect.js";

const COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
const CONTAINER_FORMAT = "{{.Names}}\t{{.State}}\t{{.Status}}\t{{.Image}}";

/** Exists only where systemd is the running init, as sd_booted(3) has it. */
const SYSTEMD_MARKER = "/run/systemd/system";

export function djangoCommands(app: Application): Commands {
  if (!findFile(app, "manage.py")) {
    return {};
  }

  const python = findFile(app, ".venv/bin/python", "venv/bin/python") ?? "python3";

  // -B leaves no bytecode in the application's folder.
  const manage = (...args: string[]): Command =>
    appProgram(app, "django", [python, "-B", "manage.py", ...args]);

  return {
    "django:check": manage("check", "--deploy"),
    "django:migrations": manage("showmigrations", "--plan"),
  };
}

export function railsCommands(app: Application): Commands {
  const rails = findFile(app, "bin/rails");

  if (!rails) {
    return {};
  }

  // Spring would stay behind as a daemon.
  const task = (name: string): Command =>
    appProgram(app, "rails", [rails, name], { DISABLE_SPRING: "1" });

  return {
    "rails:about": task("about"),
    "rails:routes": task("routes"),
    "rails:migrations": task("db:migrate:status"),
  };
}

export function dockerCommands(app: Application): Commands {
  if (!isOnPath(app, "docker") || !findFile(app, "Dockerfile", ...COMPOSE_FILES)) {
    return {};
  }

  const argv = ["docker", "ps", "--all", "--format", CONTAINER_FORMAT];

  return { "docker:ps": program(app, argv, { stacks: ["docker"] }) };
}

export function systemdCommands(app: Application): Commands {
  if (!isOnPath(app, "systemctl") || !existsSync(SYSTEMD_MARKER)) {
    return {};
  }

  const flags = ["--failed", "--plain", "--no-legend", "--no-pager"];

  return { "systemd:failed": program(app, ["systemctl", "list-units", ...flags]) };
}
