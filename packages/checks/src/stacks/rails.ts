import type { Application, Command } from "../application.js";
import { defineFramework, MIGRATION_KEYS, pendingBy } from "./framework.js";

function commands(app: Application): Record<string, Command> {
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

export const railsCheck = defineFramework({
  id: "rails",
  declaration: { title: "Rails", needs: "It applies where there is a `bin/rails`.", raises: {} },
  commands,
  judged: [
    {
      name: "rails:migrations",
      keys: MIGRATION_KEYS,
      read: pendingBy(/^\s*down\s+(\d+)/, "bin/rails db:migrate"),
    },
  ],
});
