export {
  type Check,
  type CheckContext,
  type Declaration,
  defineCheck,
  type Gap,
  type Look,
  type Sources,
} from "./check.js";
export { isCode } from "./code-paths.js";
export { type CheckedKeys, type Coverage, coverageOf } from "./coverage.js";
export { healthChecks } from "./health.js";
export { isToolLog, logPatterns } from "./logs/find-logs.js";
export type { Logs } from "./logs/read-logs.js";
export { describeLooks } from "./report.js";
export { type CapabilityCall, type FinishedLook, runChecks } from "./run-checks.js";
export { type ObservedSeries, type Sample, type Series, SeriesLog } from "./series.js";
export type { CheckSettings, JobTarget, UrlTarget } from "./settings.js";
export type { Cause, Facts, Lead, Severity, Sighting, TimelineEvent } from "./sighting.js";
export { createUrlCheck } from "./web/url.js";
