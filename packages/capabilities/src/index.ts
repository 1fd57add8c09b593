export { parseArguments, signatureOf } from "./arguments.js";
export {
  type CallContext,
  type Capability,
  defineCapability,
  type Look,
  type Preview,
} from "./capability.js";
export { CapabilityError } from "./capability-error.js";
export { createCapabilities } from "./create-capabilities.js";
export type { CapabilityOptions } from "./options.js";
export { type ProgramOptions, type ProgramResult, runProgram } from "./run-program.js";
export { createMask, type Mask } from "./secrets/mask.js";
