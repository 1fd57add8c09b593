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
export { readPullRequestState } from "./outside/github/pull-requests.js";
export { maskData } from "./outside/masking.js";
export { connectMcpServers } from "./outside/mcp/connect.js";
export type { McpServer } from "./outside/mcp/mcp-server.js";
export { runProgram } from "./run-program.js";
export { createMask, type Mask } from "./secrets/mask.js";
