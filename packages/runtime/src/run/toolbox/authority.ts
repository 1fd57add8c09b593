import { isDeepStrictEqual } from "node:util";
import { type Capability, CapabilityError, type Preview } from "@watch/capabilities";
import type { Agent } from "../../project/agent.js";
import type { Settings } from "../../project/settings.js";
import { updateDetails } from "../../state/run-record.js";
import { maskDeeply } from "../../util/masking.js";
import { type ActiveRun, assertStillRunning } from "../active-run.js";
import { describeArguments } from "./call.js";

const MAX_PLANNED_CALLS = 50;
const MAX_STORED_ACTIONS = 10;

/** Too strong to come by default, unless a person reads each call first. */
const NAMED_ONLY_UNDER_ACT = new Set(["edit_file", "exec"]);

/** Under `act`, these wait for approval unless `tools` names them: a branch runs the repository's CI. */
const PLANNED_UNLESS_NAMED = new Set(["open_pr"]);

/** `mcp.github.search` also answers to `mcp.github` and `mcp`, and `log_entries` to `logs`. */
function namesOf({ name }: Pick<Capability, "name">): string[] {
  if (name === "log_entries") {
    return [name, "logs"];
  }

  return name.split(".").map((_part, index, parts) => parts.slice(0, index + 1).join("."));
}

/** Whether the function exists at all for this agent. */
export function isGranted(
  capability: Pick<Capability, "name" | "effect">,
  agent: Agent,
  settings: Settings,
): boolean {
  const names = namesOf(capability);

  if (names.some((name) => settings.tools[name] === false)) {
    return false;
  }

  if (capability.effect === "note") {
    return true;
  }

  // It is always a plan, so it needs no authority.
  const isAction = capability.effect === "act" && capability.name !== "propose_check";

  if (isAction && agent.authority === "observe") {
    return false;
  }

  const isDefault = agent.authority === "propose" || !NAMED_ONLY_UNDER_ACT.has(capability.name);

  return agent.tools.some((tool) => names.includes(tool) || (tool === "default" && isDefault));
}

export async function previewOf(
  capability: Capability,
  ...[args, context]: Parameters<Capability["handler"]>
): Promise<Preview> {
  const preview = await capability.preview?.(args, context);

  return preview ?? { format: "json", text: JSON.stringify(args, null, 2) };
}

/** The same function, but it only adds the call to the run's plan. */
export function recordedInPlan(
  capability: Capability,
  { results, project }: ActiveRun,
): Capability {
  return {
    ...capability,
    async handler(args, context) {
      const { format, text, fingerprint } = await previewOf(capability, args, context);
      const calls = results.plannedCalls;

      // A plan is shown and stored to the byte, so it cannot be masked.
      if (!isDeepStrictEqual(maskDeeply(project.mask, args), args)) {
        throw new CapabilityError("denied", "a plan cannot hold a secret: name a variable instead");
      }

      if (calls.length >= MAX_PLANNED_CALLS) {
        throw new CapabilityError("too_large", `a plan holds at most ${MAX_PLANNED_CALLS} calls`);
      }

      calls.push({
        name: capability.name,
        args,
        format,
        preview: text,
        fingerprint,
        state: "waiting",
      });

      return `Recorded as call ${calls.length} of the plan. It has not run: the owner must approve it.`;
    },
  };
}

/** The same function, but the call is noted first: it may take effect whatever becomes of the run. */
function notedAsAction(capability: Capability, run: ActiveRun): Capability {
  return {
    ...capability,
    async handler(args, context) {
      const { actions } = run.results;

      actions.push(`${capability.name}(${describeArguments(run, args)})`);

      await run.persist(async (tables) => {
        await assertStillRunning(tables, run);
        await updateDetails(tables, run.id, { actions: actions.slice(0, MAX_STORED_ACTIONS) });
      });

      context.signal.throwIfAborted();

      return capability.handler(args, context);
    },
  };
}

export function underAuthority(capability: Capability, run: ActiveRun): Capability {
  if (capability.effect !== "act") {
    return capability;
  }

  const { authority, tools } = run.agent;
  const isUnasked = PLANNED_UNLESS_NAMED.has(capability.name) && !tools.includes(capability.name);

  return authority === "propose" || isUnasked
    ? recordedInPlan(capability, run)
    : notedAsAction(capability, run);
}
