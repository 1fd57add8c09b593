export { type CopyCounts, copyStore } from "./copy-store.js";
export { openStore } from "./open-store.js";
export type { Store, Tables } from "./store.js";
export { StoreError } from "./store-error.js";
export type { FindingRecord } from "./tables/findings.js";
export type { MemoryVersion } from "./tables/memory.js";
export type { MessageRecord } from "./tables/outbox.js";
export type { PlanRecord } from "./tables/plans.js";
export type { NewRun, RunRecord, RunTally } from "./tables/runs.js";
