import { type Capability, CapabilityError } from "@watch/capabilities";
import type { ActiveRun } from "../active-run.js";
import type { PreviousState } from "../results.js";

export const WEB_FUNCTIONS = new Set(["fetch", "http_check"]);

/** These repeat only what was asked. Any other error may quote what was read. */
const EMPTY_FAILURES = new Set(["bad_argument", "denied", "not_found"]);

function showsPrivateNotes(previous: PreviousState | undefined): boolean {
  return Boolean(
    previous?.hasPrivateNotes &&
      (previous.memory.trim() || previous.findings.some(({ state }) => state !== "resolved")),
  );
}

/** Whether the model may know something that a planted instruction could have it send away. */
export function holdsPrivateData({ results, resume, background }: ActiveRun): boolean {
  const { hasReadPrivateData, probe, before, previous } = results;

  return Boolean(
    hasReadPrivateData || probe || before || resume || background || showsPrivateNotes(previous),
  );
}

/** The same function, but the run notes that it has given something other than the web. */
export function notingPrivateData(capability: Capability, { results }: ActiveRun): Capability {
  if (capability.effect === "note" || WEB_FUNCTIONS.has(capability.name)) {
    return capability;
  }

  const { preview } = capability;

  return {
    ...capability,
    async handler(args, context) {
      let gaveNothing = false;

      try {
        return await capability.handler(args, context);
      } catch (error) {
        gaveNothing = error instanceof CapabilityError && EMPTY_FAILURES.has(error.code);
        throw error;
      } finally {
        results.hasReadPrivateData ||= !gaveNothing;
      }
    },

    // Whether an edit can be planned tells what its file holds.
    ...(preview && {
      preview(args, context) {
        results.hasReadPrivateData = true;

        return preview.call(capability, args, context);
      },
    }),
  };
}
