import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { expandGlob } from "../expand-glob.js";
import { pageArgs, pageOf } from "../paging.js";
import type { Workspace } from "../workspace.js";
import { sizeAndAge } from "./list-dir.js";
import { reportScan } from "./report-scan.js";

export function createGlob({ scope, mask, limits }: Workspace): Capability {
  return defineCapability({
    name: "glob",
    description:
      "Files by *, ?, **, sorted by path. Returns {matches={{path, bytes, modified}}, total, truncated}.",
    effect: "read",
    // One page holds everything by default, so that `matches[total]` is the last match.
    args: z.object({ pattern: z.string().min(1), ...pageArgs(limits.globMatches) }),

    async handler({ pattern, ...request }, context) {
      const found = await expandGlob(scope, pattern, {
        maxFiles: limits.globMatches,
        signal: context.signal,
      });
      const page = pageOf("matches", found.files, request, found.truncated);

      return {
        ...page,
        matches: page.matches.map(({ path, stats }) => ({
          path: mask.apply(path),
          ...sizeAndAge(stats),
        })),
        ...reportScan(found.folders[0] ?? found.files[0]?.path, found.unreadable, context, mask),
      };
    },
  });
}
