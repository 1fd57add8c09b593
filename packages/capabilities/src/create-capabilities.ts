import type { Capability } from "./capability.js";
import { createLocalCapabilities } from "./local/index.js";
import { createLogCapabilities } from "./logs/index.js";
import type { CapabilityOptions, Limits, Surroundings } from "./options.js";
import { createOutsideCapabilities } from "./outside/index.js";
import { createMask } from "./secrets/mask.js";

const MEBIBYTE = 1024 * 1024;

const DEFAULT_LIMITS: Limits = {
  globMatches: 5000,
  searchFiles: 2000,
  searchMatches: 500,
  fileBytes: MEBIBYTE,
  fetchBytes: MEBIBYTE,
  webTimeoutMs: 30_000,
  introspectTimeoutMs: 30_000,
  sqlTimeoutMs: 10_000,
  sqlRows: 1000,
  sqlBytes: MEBIBYTE,
};

/** Every capability that the options allow. The caller leaves out those it does not grant. */
export function createCapabilities(options: CapabilityOptions): Capability[] {
  const surroundings: Surroundings = {
    ...options,
    mask: options.mask ?? createMask(),
    limits: { ...DEFAULT_LIMITS, ...options.limits },
    env: options.env ?? { PATH: process.env.PATH ?? "" },
    now: options.now ?? Date.now,
  };

  return [
    ...createLocalCapabilities(surroundings),
    ...createLogCapabilities(surroundings),
    ...createOutsideCapabilities(surroundings),
  ];
}
