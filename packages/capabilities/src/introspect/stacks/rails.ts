import type { Application, Command } from "./stack.js";

export function railsCommands(app: Application): Record<string, Command> {
  const rails = app.findFile("bin/rails");

  if (!rails) {
    return {};
  }

  // Spring would stay behind as a daemon.
  const task = (name: string): Command =>
    app.program([rails, name], {
      env: { DISABLE_SPRING: "1" },
      stacks: ["rails"],
      asOwnerOf: app.root,
    });

  return {
    "rails:about": task("about"),
    "rails:routes": task("routes"),
    "rails:migrations": task("db:migrate:status"),
  };
}
