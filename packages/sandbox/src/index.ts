export { createSandbox } from "./create-sandbox.js";
export type { RunOptions, Sandbox, SandboxOptions, SandboxResult } from "./sandbox.js";
