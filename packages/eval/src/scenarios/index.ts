import { BLAME } from "./blame.js";
import { HEALTHY } from "./healthy.js";
import { LOUD } from "./loud.js";
import type { Scenario } from "./scenario.js";
import { SILENT } from "./silent.js";

export const SCENARIOS: readonly Scenario[] = [...LOUD, ...SILENT, ...BLAME, ...HEALTHY];
