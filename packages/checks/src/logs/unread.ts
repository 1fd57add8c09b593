import { dirname } from "node:path";
import type { Gap } from "../check.js";
import type { CheckSettings } from "../settings.js";
import type { Sighting } from "../sighting.js";
import { listed } from "../text.js";
import { DAY_MS, HOUR_MS } from "../time.js";
import { logPlaces, missingLogs, namedLogs } from "./find-logs.js";
import type { Logs } from "./read-logs.js";

/** After this long, logs that went from one place while others stayed are taken to have moved. */
const PLACE_MEMORY_MS = 7 * DAY_MS;

/** A folder inside a place may be a task's, and go with it. It is missed only this long after its last entry. */
const FOLDER_MEMORY_MS = 2 * HOUR_MS;

const NAME_THEM =
  "Name them with `logs` and `extra_roots` in watchd.yaml, or set `logs: off` if there are none.";

/** By place, when a log was last found there. */
export type Places = Record<string, number>;

export function followPlaces(
  logs: Logs,
  settings: CheckSettings,
  before: Places,
  now: number,
): Places {
  const seenAt = [...logPlaces(settings, logs.files)].map(
    ([place, hasLogs]) => [place, hasLogs ? now : (before[place] ?? 0)] as const,
  );

  return Object.fromEntries(seenAt.filter(([, at]) => at > 0 && now - at < PLACE_MEMORY_MS));
}

/** By folder, when an entry was last logged there. One that is named for a day or a release may go. */
export function followFolders({ groups }: Logs, before: Places, now: number): Places {
  const written = groups
    .map(({ path }) => dirname(path))
    .filter((folder) => /[^.\d]\/\D+$/.test(folder));

  return Object.fromEntries([
    ...Object.entries(before).filter(([, at]) => now - at < FOLDER_MEMORY_MS),
    ...written.map((folder) => [folder, now]),
  ]);
}

function failed(subject: string, reason: string, remedy?: string): Gap {
  return { kind: "failed", subject, reason, remedy };
}

/** Why the logs that were read may not be all of them. */
export function gapsIn(
  logs: Logs,
  settings: CheckSettings,
  { places, folders }: { places: Places; folders: Places },
  now: number,
): Gap[] {
  const named = namedLogs(settings);
  const emptied = [
    ...new Set([
      ...Object.keys(places).filter((place) => places[place] !== now),
      ...Object.keys(folders).filter(
        (folder) => !logs.files.some((file) => dirname(file) === folder),
      ),
    ]),
  ];

  if (logs.unreadable.length > 0) {
    return logs.unreadable.map(({ path, reason }) => failed(path, reason));
  }

  if (emptied.length > 0) {
    return [failed("Logs", `those in ${listed(emptied, 5)} are gone`, NAME_THEM)];
  }

  if (logs.files.length === 0) {
    const reason = named.length > 0 ? `nothing matches ${listed(named, 5)}` : "none were found";

    return [failed("Logs", reason, NAME_THEM)];
  }

  return [];
}

/** A named log that has never been there is a typing mistake, or one that the first error creates. */
export function sightMissingLogs(logs: Logs, settings: CheckSettings, places: Places): Sighting[] {
  const paths = logs.unreadable.length > 0 ? [] : missingLogs(settings, logs.files);

  return paths
    .filter((path) => !(path in places))
    .map((path) => ({
      key: `log:missing:${path}`,
      severity: "minor",
      title: `There is no log at ${path}`,
      detail: "Check its name under `logs` in watchd.yaml. It will be read if it appears.",
      once: true,
    }));
}
