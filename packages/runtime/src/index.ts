export {
  type Capability,
  CapabilityError,
  defineCapability,
} from "@watch/capabilities";
export type { Delivery, Message, Reporter } from "@watch/reporters";
export { z } from "zod";
export { createWatch } from "./create-watch.js";
export type { Check } from "./doctor/check.js";
export { diagnose } from "./doctor/diagnose.js";
export type { WatchEvent } from "./events.js";
export {
  addAgent,
  type InitOptions,
  type InitResult,
  initProject,
  writeSystemPrompt,
} from "./project/init.js";
export type { Queue, QueueOptions } from "./scheduler/fleet/queue.js";
export { copyHistory } from "./state/copy-history.js";
export type { Costs, Finding, Portfolio, Status } from "./views/overview.js";
export type { Outcome, Plan, Run, ScriptResult } from "./views/run.js";
export type { Watch, WatchOptions } from "./watch.js";
export { WatchError } from "./watch-error.js";
