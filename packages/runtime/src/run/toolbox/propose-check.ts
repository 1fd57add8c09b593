import {
  type Capability,
  CapabilityError,
  defineCapability,
  type Preview,
} from "@watch/capabilities";
import { z } from "zod";
import { typicalGapMs } from "../../agenda/schedule.js";
import { namedHosts } from "../../project/named-hosts.js";
import {
  filesOf,
  loadNewCheck,
  type NewCheck,
  type NewFile,
  requireFreeName,
  writeNewCheck,
} from "../../project/new-check.js";
import { parseSchedule } from "../../project/parse-schedule.js";
import type { Project } from "../../project/project.js";
import { MINUTE_MS } from "../../util/clock.js";
import type { ActiveRun } from "../active-run.js";
import { recordedInPlan } from "./authority.js";
import type { ToolContext } from "./context.js";

const MAX_CODE_CHARS = 16_000;
const MAX_WHY_CHARS = 500;

const proposal = z.object({
  name: z.string(),
  schedule: z.string().trim(),
  code: z.string().min(1).max(MAX_CODE_CHARS),
  why: z.string().trim().min(1).max(MAX_WHY_CHARS),
});

const limits = z.object({
  only_hosts: z.array(z.string()),
  tools: z.array(z.string()).optional(),
  host: z.string().optional(),
});

function asDiff({ path, text }: NewFile): string {
  const lines = text.slice(0, -1).split("\n");

  return `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`;
}

/** The call that an approved plan makes. No script is ever given it. */
export function createCheckWriter(project: Project): Capability {
  return defineCapability({
    name: "propose_check",
    description:
      "Proposes a free, scheduled probe for a fault that no check saw. code: Lua that reads, and calls watch.finding while the fault lasts. It is tried first.",
    args: proposal.extend({ limits }),
    effect: "act",

    async preview(check) {
      requireFreeName(project, check.name);

      return { format: "diff", text: filesOf(check).toReversed().map(asDiff).join("") };
    },

    handler(check) {
      requireFreeName(project, check.name);
      writeNewCheck(project, check);

      return `Added the agent ${check.name}. It runs on the schedule ${check.schedule}.`;
    },
  });
}

/** The new agent gets no function and no host that its author lacks, and no host that it does not use. */
function limitsFor({ agent, project }: ActiveRun, code: string): NewCheck["limits"] {
  const { settings } = project;
  const allowed = agent.onlyHosts ?? [
    ...namedHosts(settings, agent),
    ...(settings.fetch.onlyHosts ?? []),
  ];
  const tools = agent.tools.filter((tool) => !/^mcp\b/.test(tool));

  return {
    only_hosts: [...new Set(allowed)].filter(
      (host) => host !== "*" && code.includes(host.replace("*", "")),
    ),
    ...(!tools.includes("default") && { tools }),
    ...(agent.host === "any" && { host: "any" }),
  };
}

function requireModestSchedule({ project, now }: ActiveRun, text: string): void {
  const schedule = parseSchedule(text, project.settings.timezone);

  if (!schedule || typicalGapMs(schedule, now()) < MINUTE_MS) {
    throw new CapabilityError(
      "bad_argument",
      "schedule: expected an interval of 1m or more, such as 5m, or a cron expression",
    );
  }
}

/** `propose_check` as a script has it: it tries the code, and only ever adds the writer to the plan. */
export function proposingCheck(
  writer: Capability,
  context: ToolContext,
  run: ActiveRun,
): Capability {
  return defineCapability({
    ...writer,
    args: proposal,

    async handler(args, call) {
      const check = { ...args, limits: limitsFor(run, args.code) };
      const ownFunctions = context.capabilities.map(({ name }) => name);

      requireFreeName(run.project, check.name);
      requireModestSchedule(run, check.schedule);

      const agent = loadNewCheck(run.project, check, ownFunctions);
      const account = await context.tryProbe(agent, { ...run, signal: call.signal });
      const shown = await (writer as Required<Capability>).preview(check, call);
      const preview = async (): Promise<Preview> => ({
        ...shown,
        text: `${account}\n\n${shown.text}`,
      });
      const { plannedCalls } = run.results;

      // A mended version takes the first one's place.
      const earlier = plannedCalls.findIndex(
        (planned) => planned.name === writer.name && planned.args.name === check.name,
      );

      if (earlier >= 0) {
        plannedCalls.splice(earlier, 1);
      }

      return `${account}\n${await recordedInPlan({ ...writer, preview }, run).handler(check, call)}`;
    },
  });
}
