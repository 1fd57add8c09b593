import { realpath } from "node:fs/promises";
import { engineOf } from "@watch/capabilities";
import type { CheckSettings, JobTarget } from "@watch/checks";
import type { Tables } from "@watch/store";
import { nextSlot } from "../../agenda/schedule.js";
import type { Settings } from "../../project/settings.js";
import { loadJobHistory } from "../../records/jobs.js";
import type { ActiveRun } from "../active-run.js";
import { isGranted } from "../toolbox/authority.js";

function jobsOf(tables: Tables, { jobs }: Settings): Promise<JobTarget[]> {
  return Promise.all(
    Object.entries(jobs).map(async ([name, schedule]) => ({
      name,
      schedule: schedule.text,
      dueAfter: (at: number) => nextSlot(schedule, at),
      ...(await loadJobHistory(tables, name)),
    })),
  );
}

/** What the checks may know of the settings: names, and no URL that holds a password. */
export async function checkSettingsOf(
  tables: Tables,
  { project: { settings }, agent }: ActiveRun,
): Promise<Partial<CheckSettings>> {
  const mayIntrospect = isGranted({ name: "introspect", effect: "read" }, agent, settings);
  const databases = Object.entries(settings.databases);

  return {
    logs: settings.logs,
    appFolder: await realpath(settings.readRoot).catch(() => undefined),
    timezone: settings.timezone,
    extraRoots: settings.extraRoots,
    urls: settings.urls,
    jobs: await jobsOf(tables, settings),
    databases: Object.fromEntries(
      databases.map(([name, { url }]) => [name, engineOf(url) ?? "sqlite"]),
    ),
    redis: Object.keys(settings.redis),
    allowedCommands: mayIntrospect ? settings.introspectAllowlist : [],
  };
}
