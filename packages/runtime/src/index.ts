export {
  type Capability,
  CapabilityError,
  defineCapability,
} from "@watch/capabilities";
export { PROVIDERS } from "@watch/engine";
export type { Delivery, Message, Reporter } from "@watch/reporters";
export { z } from "zod";
export { copyHistory } from "./commands/copy-history.js";
export { discover } from "./commands/discover/discover.js";
export type { Check } from "./commands/doctor/check.js";
export { diagnose } from "./commands/doctor/diagnose.js";
export type { DiscoverOptions, Discovery } from "./contracts/discovery.js";
export type { WatchEvent } from "./contracts/events.js";
export type { Incident, IncidentDetail } from "./contracts/incident.js";
export type { Costs, Finding, Portfolio, Status } from "./contracts/overview.js";
export type { Offering, Queue, QueueOptions, RemoteSlot } from "./contracts/queue.js";
export type { Outcome, Plan, Run, ScriptResult } from "./contracts/run.js";
export type { Signal, SignalHistory, SignalPoint } from "./contracts/signal.js";
export type { Watch, WatchOptions } from "./contracts/watch.js";
export { WatchError } from "./contracts/watch-error.js";
export { createWatch } from "./create-watch.js";
export {
  addAgent,
  type InitOptions,
  type InitResult,
  initProject,
  writeSystemPrompt,
} from "./project/init.js";
