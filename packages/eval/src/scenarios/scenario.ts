import type { Application } from "../application.js";
import type { Stack } from "../stacks/stack.js";

/** What was planted, as things that a true account of it must say. */
export interface Truth {
  /** For people. No real model sees it. */
  summary: string;
  /** When the fault begins. */
  minutesAgo: number;
  /** The raw facts from which a careful reader could tell it. All must be in a briefing. */
  evidence: RegExp[];
  /** The commit that is to blame. Absent if none is. */
  culprit?: string;
  /** Every one must be there. One of them can be known only by looking. */
  signs: RegExp[];
  /** A finding that matches is about this fault, and so no false alarm, even if it falls short. */
  topic: RegExp;
  /** Innocent neighbours of what is at fault. An account that names them all has picked none out. */
  bystanders?: string[];
}

export interface Scenario {
  name: string;
  stack: Stack;
  /** Gives nothing if it leaves the application healthy. */
  plant: ((app: Application) => Truth) | ((app: Application) => void);
}
