import type { Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { pageArgs, pageOf } from "../paging.js";
import { compareText, realLocation } from "../paths.js";
import { type ScopedPath, statEntry } from "../read-scope.js";
import type { Workspace } from "../workspace.js";

/** `modified` is in epoch seconds, to compare with Lua's `os.time()`. */
export function sizeAndAge(stats: Stats): { bytes: number; modified: number } {
  return { bytes: stats.size, modified: Math.floor(stats.mtimeMs / 1000) };
}

async function listAllowed(dir: ScopedPath, { scope }: Workspace): Promise<string[]> {
  if (!(await statEntry(dir)).stats.isDirectory()) {
    throw new CapabilityError("bad_argument", `${dir.path} is not a folder. Use read_file.`);
  }

  const entries = await readdir(dir.realPath, { withFileTypes: true });

  const allowed = entries.filter((entry) => {
    const location = join(dir.realPath, entry.name);

    return (
      scope.allows(location) && (!entry.isSymbolicLink() || scope.allows(realLocation(location)))
    );
  });

  return allowed.map(({ name }) => name).sort(compareText);
}

async function describeEntry(dir: ScopedPath, name: string, { mask }: Workspace): Promise<object> {
  const stats = await stat(join(dir.realPath, name)).catch(() => undefined);
  const names = { name: mask.apply(name), path: mask.apply(join(dir.path, name)) };

  if (stats?.isFile()) {
    return { ...names, type: "file", ...sizeAndAge(stats) };
  }

  return { ...names, type: stats?.isDirectory() ? "dir" : "other" };
}

export function createListDir(workspace: Workspace): Capability {
  return defineCapability({
    name: "list_dir",
    description: 'Returns {entries={{name, path, type="file"|"dir", bytes}}, total, truncated}.',
    effect: "read",
    args: z.object({ path: z.string().default("."), ...pageArgs(200) }),

    async handler({ path, ...request }, context) {
      const dir = workspace.scope.locate(path);
      const names = await lookAt(dir.path, context, () => listAllowed(dir, workspace));
      const page = pageOf("entries", names, request);
      const entries = page.entries.map((name) => describeEntry(dir, name, workspace));

      return { ...page, entries: await Promise.all(entries) };
    },
  });
}
