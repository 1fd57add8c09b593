import type { Check } from "./check.js";
import { deploys } from "./deploys.js";

/** What `builtin:health` runs, in the order of its report. */
export const healthChecks: readonly Check[] = [deploys];
