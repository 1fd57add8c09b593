import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileAccess } from "../file-access.js";
import { versionOf } from "../read/log-file.js";
import type { Mark } from "./cursor.js";
import { logNameOf } from "./rotation.js";

export interface UnchangedLogs {
  logs: Set<string>;
  /** The real path of each of their files. */
  realPaths: Set<string>;
}

/** What the folder holds. Nothing, for a folder that is out of reach. */
function listFolder(folder: string, access: FileAccess): [path: string, realPath: string][] {
  try {
    const { realPath } = access.locate(folder);

    return readdirSync(realPath).map((name) => [join(folder, name), `${realPath}/${name}`]);
  } catch {
    return [];
  }
}

function isAsMarked(realPath: string, { version }: Mark): boolean {
  try {
    return version === versionOf(statSync(realPath));
  } catch {
    return false;
  }
}

/** The logs whose files are all exactly as they were marked. None of those needs to be opened. */
export function findUnchangedLogs(marks: readonly Mark[], access: FileAccess): UnchangedLogs {
  const unseen = new Map(marks.map((mark) => [mark.path, mark]));
  const changed = new Set<string>();
  const same: [log: string, realPath: string][] = [];

  for (const folder of new Set(marks.map(({ path }) => dirname(path)))) {
    for (const [path, realPath] of listFolder(folder, access)) {
      const mark = unseen.get(path);

      if (mark && isAsMarked(realPath, mark)) {
        same.push([logNameOf(path), realPath]);
        unseen.delete(path);
      } else {
        changed.add(logNameOf(path));
      }
    }
  }

  for (const path of unseen.keys()) {
    changed.add(logNameOf(path));
  }

  const unchanged = same.filter(([log]) => !changed.has(log));

  return {
    logs: new Set(unchanged.map(([log]) => log)),
    realPaths: new Set(unchanged.map(([, realPath]) => realPath)),
  };
}
