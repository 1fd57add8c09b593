// Remembers across processes that an outage was announced, when the store cannot. The marker is an
// empty file, which fits on a full disk, and it goes wherever one can be made.
import { lstatSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Project } from "../project/project.js";
import { digestOf } from "../util/text.js";

/** A folder may be read-only, or closed to this user. */
function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function pathsOf({ dir, stateDir, settings, variables }: Project): string[] {
  const name = `watchd-outage-${digestOf([dir, settings.host])}`;

  return [stateDir, variables.TMPDIR ?? tmpdir(), "/dev/shm"].map((folder) => join(folder, name));
}

/** When the outage was last announced. Another user's file cannot silence it. */
export function readMarker(project: Project): number | undefined {
  const times = pathsOf(project)
    .map((path) => unlessRefused(() => lstatSync(path, { throwIfNoEntry: false })))
    .flatMap((stats) =>
      stats?.isFile() && stats.uid === process.geteuid?.() ? stats.mtimeMs : [],
    );

  return times.length > 0 ? Math.max(...times) : undefined;
}

export function removeMarker(project: Project): void {
  for (const path of pathsOf(project)) {
    unlessRefused(() => rmSync(path));
  }
}

export function writeMarker(project: Project, at: number): void {
  removeMarker(project);

  pathsOf(project).some((path) =>
    unlessRefused(() => {
      writeFileSync(path, "", { flag: "wx", mode: 0o600 });
      utimesSync(path, new Date(at), new Date(at));

      return true;
    }),
  );
}
