import type { Capability } from "../capability.js";
import type { Surroundings } from "../options.js";

export function createOutsideCapabilities(_surroundings: Surroundings): Capability[] {
  return [];
}
