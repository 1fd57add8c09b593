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
export { readPullRequestState } from "./github/pull-requests.js";
export { connectMcpServers } from "./mcp/connect.js";
export type { McpServer } from "./mcp/mcp-server.js";
export type { CapabilityOptions } from "./options.js";
export { runProgram } from "./run-program.js";
export { createMask, type Mask } from "./secrets/mask.js";
export { maskData } from "./secrets/masking.js";
export { engineOf } from "./sql/database-url.js";
