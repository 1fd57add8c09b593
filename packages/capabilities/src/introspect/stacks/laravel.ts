import { describeConfig, describeKey } from "./laravel-config.js";
import type { Application, Command } from "./stack.js";

/** What Laravel before 9.21 says to `about`. */
const NO_ABOUT = /Command "about" is not defined/;

const FOUNDATION = "vendor/laravel/framework/src/Illuminate/Foundation";

/** Laravel logs an unknown command as an error, so it is not asked for one that it is known to lack. */
function lacksAbout(app: Application): boolean {
  return (
    Boolean(app.findFile(FOUNDATION)) && !app.findFile(`${FOUNDATION}/Console/AboutCommand.php`)
  );
}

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
      const answer = lacksAbout(app) ? undefined : await artisan("about")(signal);
      const { code, output } =
        !answer || NO_ABOUT.test(answer.output)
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
