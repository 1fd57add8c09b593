import { dirname, extname, join } from "node:path";
import { isToolLog, logPatterns } from "@watch/checks";
import { globSync } from "tinyglobby";
import { groupBy } from "../../util/lists.js";

const ROTATED = /\.(\d+|gz)$|\.log-\d/;

/** As few globs as cover the logs that health finds today with no `logs` setting. */
export function findUsualLogs(root: string, extraRoots: readonly string[]): string[] {
  const settings = { logs: [], extraRoots };
  const files = globSync(logPatterns(settings), { cwd: root }).filter(
    (file) => !ROTATED.test(file),
  );

  const byGlob = groupBy(
    files.sort().map((file) => (file.startsWith("../") ? join(root, file) : file)),
    (file) => (extname(file) ? join(dirname(file), `*${extname(file)}`) : file),
  );

  // A named log is always read, so a glob must not take in a test run's.
  return [...byGlob].flatMap(([glob, matches]) => {
    const own = matches.filter((file) => !isToolLog(file, settings));

    return own.length === matches.length ? glob : own;
  });
}
