import { type Capability, createCapabilities, type Look } from "@watch/capabilities";
import type { CapabilityCall } from "@watch/checks";
import type { ActiveRun } from "../active-run.js";
import { callCapability } from "../toolbox/call.js";
import { capabilityOptionsFor } from "../toolbox/capabilities.js";
import type { ToolContext } from "../toolbox/context.js";
import { WEB_FUNCTIONS } from "../toolbox/private-data.js";
import type { Toolbox } from "../toolbox/toolbox.js";

/**
 * What is open to the checks and the briefing, whose requests are fixed, and to no script: the hosts
 * in `urls`, and a database account with more privileges than a model may have.
 */
function widerCapabilities(context: ToolContext, run: ActiveRun): Capability[] {
  const { urls, fetch, databases } = run.project.settings;
  const origins = urls.map(({ url }) => new URL(url).origin);

  if (origins.length + Object.keys(databases).length === 0) {
    return [];
  }

  const capabilities = createCapabilities({
    ...capabilityOptionsFor(run.project, run.agent),
    fetch: {
      allowHosts: [...fetch.allowHosts, ...origins],
      onlyHosts: fetch.onlyHosts && [...fetch.onlyHosts, ...origins],
    },
    databases: Object.fromEntries(
      Object.entries(databases).map(([name, { url }]) => [name, { url, allowPrivileged: true }]),
    ),
    now: run.now,
  });

  return capabilities
    .filter(({ name }) => name === "sql" || (WEB_FUNCTIONS.has(name) && origins.length > 0))
    .filter(({ name }) => !context.capabilities.some((embedders) => embedders.name === name));
}

/** The check decides what a failure means: a database that is down is a finding, not a blind spot. */
function toCall(run: ActiveRun, capability: Capability): CapabilityCall {
  const onLook = (look: Look): void => {
    if (!look.failure) {
      run.results.look(look);
    }
  };

  return async (args, signal) => {
    const values = Object.keys(args).length > 0 ? [args] : [];
    const outcome = await callCapability(run, capability, { values, onLook }, signal);

    if (!outcome.ok) {
      throw outcome.error;
    }

    return outcome.value;
  };
}

/** The agent's own reading functions, so that its `tools`, the kill switches and the trace all hold. */
export function capabilitiesForChecks(
  context: ToolContext,
  run: ActiveRun,
  toolbox: Toolbox,
): Record<string, CapabilityCall> {
  const wider = widerCapabilities(context, run);
  const granted = toolbox.capabilities
    .filter(({ effect }) => effect === "read")
    .map((one) => wider.find(({ name }) => name === one.name) ?? one);

  return Object.fromEntries(
    granted.map((capability) => [capability.name, toCall(run, capability)]),
  );
}
