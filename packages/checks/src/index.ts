export {
  type Check,
  type CheckContext,
  type Declaration,
  defineCheck,
  type Gap,
  type Look,
  type Sources,
} from "./check.js";
export { healthChecks } from "./health.js";
export { type CapabilityCall, type FinishedLook, runChecks } from "./run-checks.js";
export type { Sample, Series } from "./series.js";
export type { CheckSettings, JobTarget, UrlTarget } from "./settings.js";
export type { Cause, Facts, Severity, Sighting, TimelineEvent } from "./sighting.js";
