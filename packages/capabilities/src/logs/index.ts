import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { pageArgs } from "../paging.js";
import type { GuardedReader } from "./guarded-reader.js";

const GROUPS_PER_PAGE = 20;
const MAX_PATTERNS = 500;
const MAX_IGNORED = 500;
const MAX_ENTRIES = 100;

const glob = z.union([z.string().min(1), z.array(z.string().min(1)).min(1).max(MAX_PATTERNS)], {
  error: `expected a pattern such as "logs/*.log", or a list of 1 to ${MAX_PATTERNS}`,
});
const time = z.union([z.string(), z.number()]).optional();

const logsArgs = z.object({
  glob,
  since: time,
  level: z.string().optional(),
  ...pageArgs(GROUPS_PER_PAGE),
  until: time,
  ignore: z.array(z.string().min(1)).max(MAX_IGNORED).optional(),
  rotated: z.boolean().optional(),
  measure: z.union([z.boolean(), z.literal("all")]).optional(),
});

const entriesArgs = z.object({
  key: z.string().min(1),
  since: time,
  limit: z.int().min(1).max(MAX_ENTRIES).default(5),
  glob: glob.optional(),
});

export function createLogCapabilities(surroundings: Surroundings): Capability[] {
  const { readRoot } = surroundings;
  let loading: Promise<GuardedReader> | undefined;

  if (!readRoot) {
    return [];
  }

  const loadReader = (): Promise<GuardedReader> => {
    loading ??= import("./guarded-reader.js").then(
      ({ GuardedReader }) => new GuardedReader({ ...surroundings, readRoot }),
    );

    return loading;
  };

  return [
    defineCapability({
      name: "logs",
      description:
        'Groups log entries, worst first: {groups={{key,path,level,count,template,sample}},gaps,unreadable}. since: "last_run" or "2h". level: minimum, as "error".',
      args: logsArgs,
      effect: "read",
      async handler({ glob, page, per_page, ...request }, context) {
        const paging = request.measure ? {} : { offset: (page - 1) * per_page, limit: per_page };
        const result = await (await loadReader()).groups(glob, { ...request, ...paging }, context);

        return request.measure ? result : { ...result, page, per_page };
      },
    }),

    defineCapability({
      name: "log_entries",
      description: "One log group's newest entries: {entries={{path,line,at,text}},total}.",
      args: entriesArgs,
      effect: "read",
      async handler({ key, glob, ...request }, context) {
        // The key of a finding about a group is the group's key after a prefix such as `log:`.
        return (await loadReader()).entries(key.replace(/^\w+:/, ""), glob, request, context);
      },
    }),
  ];
}
