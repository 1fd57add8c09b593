import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { pageArgs } from "../paging.js";
import type { LogSearch } from "./log-search.js";

const GROUPS_PER_PAGE = 20;
const MAX_PATTERNS = 500;

export const logsArgs = z.object({
  glob: z.union([z.string().min(1), z.array(z.string().min(1)).min(1).max(MAX_PATTERNS)], {
    error: `expected a pattern such as "logs/*.log", or a list of 1 to ${MAX_PATTERNS}`,
  }),
  since: z.union([z.string(), z.number()]).optional(),
  level: z.string().optional(),
  ...pageArgs(GROUPS_PER_PAGE),
});

export function createLogCapabilities(surroundings: Surroundings): Capability[] {
  const { readRoot } = surroundings;
  let search: Promise<LogSearch> | undefined;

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
      async handler(args, context) {
        search ??= import("./log-search.js").then(
          ({ LogSearch }) => new LogSearch({ ...surroundings, readRoot }),
        );

        return (await search).run(args, context);
      },
    }),
  ];
}
