import { accessSync, constants, existsSync, opendirSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../contracts/watch-error.js";
import type { Project } from "../../project/project.js";
import { loadSystemTemplate } from "../../project/system-template.js";
import { plural } from "../../util/text.js";
import { failed, ok, type Result, warning } from "./check.js";

export const SETTINGS_REMEDY = "Correct it in watchd.yaml, .env or the environment.";

export function checkSettings(project: Project): Result[] {
  const warnings = project.warnings.map((text) => warning(text, SETTINGS_REMEDY));

  try {
    loadSystemTemplate(project);
  } catch (error) {
    return [
      failed(messageOf(error), "Restore the system prompt's file, or unset prompt_path."),
      ...warnings,
    ];
  }

  return [ok("The settings load."), ...warnings];
}

export function checkAgents({ agents, problems }: Project): Result[] {
  const scheduled = agents.filter(({ schedule }) => schedule).length;
  const summary = `${plural(agents.length, "agent")} loaded, ${scheduled} on a schedule.`;

  return [
    scheduled > 0
      ? ok(summary)
      : warning(summary, "Give an agent a `schedule`. `watchd init` adds a health check."),
    ...problems.map(({ file, message }) =>
      failed(message, `Correct ${file}. What depends on it does not run until then.`),
    ),
  ];
}

function checkRoot(key: string, path: string): Result {
  try {
    opendirSync(path).closeSync();
    accessSync(path, constants.X_OK);

    return ok(`${path} can be read.`);
  } catch (error) {
    return failed(
      `${path} cannot be read (${(error as NodeJS.ErrnoException).code}).`,
      `Correct ${key}, or let this user read the folder.`,
    );
  }
}

/** The folder is made at the first write, inside the nearest one that exists. */
function checkStorage(path: string, nearest = path): Result {
  if (!existsSync(nearest) && dirname(nearest) !== nearest) {
    return checkStorage(path, dirname(nearest));
  }

  try {
    opendirSync(nearest).closeSync();
    accessSync(nearest, constants.W_OK | constants.X_OK);

    return ok(`${path} can be written.`);
  } catch (error) {
    return failed(
      `${path} cannot be written (${(error as NodeJS.ErrnoException).code}).`,
      `Let this user write to the folder ${nearest}. Reports are kept there.`,
    );
  }
}

export function checkRoots({ settings }: Project): Result[] {
  return [
    checkRoot("read_root", settings.readRoot),
    ...settings.extraRoots.map((path) => checkRoot("extra_roots", path)),
    checkStorage(settings.storageDir),
  ];
}
