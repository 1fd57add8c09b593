import { describeConfig, describeKey } from "./laravel-config.js";
import type { Application, Command } from "./stack.js";

/** What Laravel before 9.21 says to `about`. */
const NO_ABOUT = /Command "about" is not defined/;

export function laravelCommands(app: Application): Record<string, Command> {
  if (!app.findFile("artisan")) {
    return {};
  }

  const artisan = (name: string): Command =>
    app.program(["php", "artisan", name, "--no-ansi", "--no-interaction"], {
      stacks: ["laravel"],
      asOwnerOf: app.root,
    });

  return {
    async about(signal) {
      const answer = await artisan("about")(signal);
      const { code, output } = NO_ABOUT.test(answer.output)
        ? { code: 0, output: await describeConfig(app) }
        : answer;

      return { code, output: `${output.trimEnd()}\n${await describeKey(app)}\n` };
    },
    "route:list": artisan("route:list"),
    "schedule:list": artisan("schedule:list"),
    "migrate:status": artisan("migrate:status"),
    "db:show": artisan("db:show"),
  };
}
