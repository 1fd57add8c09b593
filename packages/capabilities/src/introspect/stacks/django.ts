import type { Application, Command } from "./stack.js";

export function djangoCommands(app: Application): Record<string, Command> {
  if (!app.findFile("manage.py")) {
    return {};
  }

  const python = app.findFile(".venv/bin/python", "venv/bin/python") ?? "python3";

  // -B leaves no bytecode in the application's folder.
  const manage = (...args: string[]): Command =>
    app.program([python, "-B", "manage.py", ...args], {
      stacks: ["django"],
      asOwnerOf: app.root,
    });

  return {
    "django:check": manage("check", "--deploy"),
    "django:migrations": manage("showmigrations", "--plan"),
  };
}
