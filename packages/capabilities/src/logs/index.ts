import type { ReadResult } from "@watch/logs";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { pageArgs, pageOf } from "../paging.js";
import type { GuardedRead } from "./guarded-reader.js";

const GROUPS_PER_PAGE = 20;
const MAX_PATTERNS = 500;

const logsArgs = z.object({
  glob: z.union([z.string().min(1), z.array(z.string().min(1)).min(1).max(MAX_PATTERNS)], {
    error: `expected a pattern such as "logs/*.log", or a list of 1 to ${MAX_PATTERNS}`,
  }),
  since: z.union([z.string(), z.number()]).optional(),
  level: z.string().optional(),
  ...pageArgs(GROUPS_PER_PAGE),
});

function noteOn({ files, unreadable, hasOverflowed }: ReadResult): { note?: string } {
  if (files.length === 0 && unreadable.length === 0) {
    return { note: "No log was read: no file matches. Find paths with glob or list_dir." };
  }

  return hasOverflowed
    ? { note: "There were too many kinds of message, so some are counted in broader groups." }
    : {};
}

export function createLogCapabilities(surroundings: Surroundings): Capability[] {
  const { readRoot } = surroundings;
  let reader: Promise<GuardedRead> | undefined;

  if (!readRoot) {
    return [];
  }

  return [
    defineCapability({
      name: "logs",
      description:
        'Groups log entries, worst first: {groups={{key,path,level,count,template,sample}},gaps,unreadable}. since: "last_run" or "2h". level: minimum, as "error".',
      args: logsArgs,
      effect: "read",
      async handler({ glob, since, level, ...page }, context) {
        reader ??= import("./guarded-reader.js").then(({ createGuardedRead }) =>
          createGuardedRead({ ...surroundings, readRoot }),
        );

        const result = await (await reader)(glob, { since, level }, context);
        const { groups, hasOverflowed, ...sources } = result;

        return { ...pageOf("groups", groups, page, hasOverflowed), ...sources, ...noteOn(result) };
      },
    }),
  ];
}
