import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { type Application, appProgram, type Command, type Commands } from "./command.js";
import { findFile } from "./detect.js";

/** `artisan about` is silent on the key and `.env` is closed to scripts, so this tells without showing. */
async function appKeyState({ readRoot, env }: Application): Promise<string> {
  const read = (path: string): Promise<string | undefined> =>
    readFile(join(readRoot, path), "utf8").catch(() => undefined);

  const cachedConfig = await read("bootstrap/cache/config.php");
  const dotenv = await read(".env");

  // Once the configuration is cached, Laravel reads no .env.
  const cachedKey = cachedConfig?.match(/^ {2}'app' =>.*?^ {4}'key' => (NULL|'')?/ms);

  if (cachedKey) {
    return cachedKey[1] ? "MISSING" : "SET";
  }

  if (env.APP_KEY) {
    return "SET";
  }

  if (dotenv === undefined) {
    return "UNKNOWN";
  }

  return (parseEnv(dotenv.trimStart()) as NodeJS.Dict<string>).APP_KEY ? "SET" : "MISSING";
}

export function laravelCommands(app: Application): Commands {
  if (!findFile(app, "artisan")) {
    return {};
  }

  const artisan = (name: string): Command =>
    appProgram(app, "laravel", ["php", "artisan", name, "--no-ansi", "--no-interaction"]);

  return {
    async about(signal) {
      const { code, output } = await artisan("about")(signal);
      const keyLine = `  Application Key ........ ${await appKeyState(app)}`;

      return { code, output: `${output.trimEnd()}\n${keyLine}\n` };
    },
    "route:list": artisan("route:list"),
    "schedule:list": artisan("schedule:list"),
    "migrate:status": artisan("migrate:status"),
    "db:show": artisan("db:show"),
  };
}
