import type { Capability } from "../capability.js";
import type { Surroundings } from "../options.js";

export function createLogCapabilities(_surroundings: Surroundings): Capability[] {
  return [];
}
