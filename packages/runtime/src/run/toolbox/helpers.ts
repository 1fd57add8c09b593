import { type Capability, CapabilityError, defineCapability } from "@watch/capabilities";
import { z } from "zod";
import { messageOf } from "../../contracts/watch-error.js";
import { SECOND_MS } from "../../util/clock.js";

export interface HelperHooks {
  now(): number;
  onOutput(message: unknown): void;
}

/** Always there, whatever an agent's `tools` say. */
export function createHelpers({ now, onOutput }: HelperHooks): Capability[] {
  return [
    defineCapability({
      name: "output",
      description: "Shows a progress note.",
      args: z.object({ message: z.unknown().optional() }),
      effect: "note",
      handler: ({ message }) => onOutput(message),
    }),

    defineCapability({
      name: "json_encode",
      description: "A value as JSON text.",
      args: z.object({ value: z.unknown().optional() }),
      effect: "note",
      handler: ({ value }) => JSON.stringify(value ?? null),
    }),

    defineCapability({
      name: "json_decode",
      description: "JSON text as a value.",
      args: z.object({ text: z.string() }),
      effect: "note",
      handler({ text }) {
        try {
          return JSON.parse(text);
        } catch (error) {
          throw new CapabilityError("bad_argument", `this is not JSON: ${messageOf(error)}`);
        }
      },
    }),

    defineCapability({
      name: "now",
      description: "Epoch seconds.",
      args: z.object({}),
      effect: "note",
      handler: () => Math.floor(now() / SECOND_MS),
    }),
  ];
}
