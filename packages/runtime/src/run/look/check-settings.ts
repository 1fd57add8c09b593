import { realpath } from "node:fs/promises";
import type { CheckSettings } from "@watch/checks";
import type { ActiveRun } from "../active-run.js";
import { isGranted } from "../toolbox/authority.js";

function engineOf(url: string): CheckSettings["databases"][string] {
  if (/^postgres/i.test(url)) {
    return "postgres";
  }

  return /^(mysql|mariadb)/i.test(url) ? "mysql" : "sqlite";
}

/** What the checks may know of the settings: names, and no URL that holds a password. */
export async function checkSettingsOf({
  project: { settings },
  agent,
}: ActiveRun): Promise<Partial<CheckSettings>> {
  const mayIntrospect = isGranted({ name: "introspect", effect: "read" }, agent, settings);
  const databases = Object.entries(settings.databases);

  return {
    logs: settings.logs,
    appFolder: await realpath(settings.readRoot).catch(() => undefined),
    timezone: settings.timezone,
    extraRoots: settings.extraRoots,
    urls: settings.urls,
    databases: Object.fromEntries(databases.map(([name, { url }]) => [name, engineOf(url)])),
    allowedCommands: mayIntrospect ? settings.introspectAllowlist : [],
  };
}
