export { NO_USAGE } from "./cost.js";
export type {
  BuiltInCall,
  Conversation,
  EngineEvent,
  InjectedModel,
  Meter,
  ThinkOptions,
  Thought,
  Usage,
} from "./engine.js";
export { serveToolsOverStdio } from "./mcp/serve-stdio.js";
export { createMeter } from "./meter.js";
export { findPrice } from "./price.js";
export {
  impliedProvider,
  isClaudeAlias,
  type ModelChoice,
  PROVIDER_NAMES,
  PROVIDERS,
  type Price,
  type Provider,
} from "./providers.js";
export { think } from "./think.js";
export type { Tool, ToolResult } from "./tool.js";
