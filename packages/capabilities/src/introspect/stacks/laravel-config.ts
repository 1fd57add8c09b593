import { parseEnv } from "node:util";
import type { Application } from "./stack.js";

/** Where Laravel keeps a setting: its place in the configuration, and the variables behind it. */
type Setting = [file: string, key: string, ...variables: string[]];

/** Gives "" for a setting that is empty or null, and undefined for one that cannot be known. */
async function readSetting(
  { readText, env }: Application,
  [file, key, ...variables]: Setting,
): Promise<string | undefined> {
  const cached = await readText("bootstrap/cache/config.php");
  const place = new RegExp(`^ {2}'${file}' =>.*?^ {4}'${key}' => '?(.*?)'?,$`, "ms");

  // Once the configuration is cached, Laravel reads no .env.
  const dotenv = parseEnv(((await readText(".env")) ?? "").trimStart()) as NodeJS.Dict<string>;
  const written = variables.map((name) => env[name] ?? dotenv[name]);
  const value = place.exec(cached ?? "")?.[1] ?? written.find((one) => one !== undefined);

  return value?.replace(/^\(?null\)?$/i, "");
}

function line(label: string, value = ""): string {
  return `  ${label} ........ ${value}`.trimEnd();
}

/** `artisan about` is silent on the key and `.env` is closed to scripts, so this tells without showing. */
export async function describeKey(app: Application): Promise<string> {
  const key = await readSetting(app, ["app", "key", "APP_KEY"]);
  const isKnown = key !== undefined || (await app.readText(".env")) !== undefined;
  const absence = isKnown ? "MISSING" : "UNKNOWN";

  return line("Application Key", key ? "SET" : absence);
}

const DRIVERS: Record<string, Setting> = {
  Cache: ["cache", "default", "CACHE_DRIVER"],
  Queue: ["queue", "default", "QUEUE_CONNECTION", "QUEUE_DRIVER"],
  Session: ["session", "driver", "SESSION_DRIVER"],
};

/** The part of `artisan about` that is judged, for a Laravel that lacks the command. */
export async function describeConfig(app: Application): Promise<string> {
  const environment = await readSetting(app, ["app", "env", "APP_ENV"]);
  const debug = await readSetting(app, ["app", "debug", "APP_DEBUG"]);

  const drivers = await Promise.all(
    Object.entries(DRIVERS).map(async ([label, setting]) => {
      const driver = await readSetting(app, setting);

      return driver === undefined ? [] : [line(label, driver)];
    }),
  );

  return [
    line("Environment", environment || "production"),
    line("Debug Mode", /^\(?(true|1)\)?$/i.test(debug ?? "") ? "ENABLED" : "OFF"),
    line("Maintenance Mode", app.findFile("storage/framework/down") ? "ENABLED" : "OFF"),
    "",
    line("Drivers"),
    ...drivers.flat(),
  ].join("\n");
}
