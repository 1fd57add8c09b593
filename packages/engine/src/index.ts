export { NO_USAGE } from "./cost.js";
export type {
  Assignment,
  BuiltInCall,
  Conversation,
  EngineEvent,
  InjectedModel,
  Meter,
  Thought,
  Usage,
} from "./engine.js";
export type { LuaResult, LuaService } from "./mcp/lua-server.js";
export { type Stdio, serveLuaOverStdio } from "./mcp/serve-stdio.js";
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
