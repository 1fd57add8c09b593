import { type Capability, createCapabilities, type Look } from "@watch/capabilities";
import type { CapabilityCall } from "@watch/checks";
import type { ActiveRun } from "../active-run.js";
import { callCapability } from "../toolbox/call.js";
import { capabilityOptionsFor } from "../toolbox/capabilities.js";
import type { ToolContext } from "../toolbox/context.js";
import type { Toolbox } from "../toolbox/toolbox.js";

/** Naming an address in `urls` opens its host to the checks, and to no script. */
function httpCheckForUrls(context: ToolContext, run: ActiveRun): Capability | undefined {
  const { urls, fetch } = run.project.settings;
  const origins = urls.map(({ url }) => new URL(url).origin);

  if (origins.length === 0 || context.capabilities.some(({ name }) => name === "http_check")) {
    return undefined;
  }

  const capabilities = createCapabilities({
    ...capabilityOptionsFor(run.project, run.agent),
    fetch: {
      allowHosts: [...fetch.allowHosts, ...origins],
      onlyHosts: fetch.onlyHosts && [...fetch.onlyHosts, ...origins],
    },
    now: run.now,
  });

  return capabilities.find(({ name }) => name === "http_check");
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
  const granted = toolbox.capabilities
    .filter(({ effect }) => effect === "read")
    .map((one) => (one.name === "http_check" && httpCheckForUrls(context, run)) || one);

  return Object.fromEntries(
    granted.map((capability) => [capability.name, toCall(run, capability)]),
  );
}
