export {
  type Check,
  type CheckContext,
  type Declaration,
  defineCheck,
  type Gap,
  type Look,
  type Sources,
} from "./check.js";
export { type CheckedKeys, type Coverage, coverageOf } from "./coverage.js";
export { healthChecks, stackCommands } from "./health.js";
export { isToolLog, logPatterns } from "./logs/find-logs.js";
export { describeLooks } from "./report.js";
export { type CapabilityCall, type FinishedLook, runChecks } from "./run-checks.js";
export { type ObservedSeries, type Sample, type Series, SeriesLog } from "./series.js";
export type { CheckSettings, JobTarget, UrlTarget } from "./settings.js";
export type { Cause, Facts, Severity, Sighting, TimelineEvent } from "./sighting.js";
export { createUrlCheck } from "./web/url.js";
