import type { EventTable } from "./tables/events.js";
import type { FindingHistoryTable } from "./tables/finding-history.js";
import type { FindingTable } from "./tables/findings.js";
import type { IncidentTable } from "./tables/incidents.js";
import type { MemoryTable } from "./tables/memory.js";
import type { OutboxTable } from "./tables/outbox.js";
import type { PlanTable } from "./tables/plans.js";
import type { RatingTable } from "./tables/ratings.js";
import type { RunTable } from "./tables/runs.js";
import type { SeriesTable } from "./tables/series.js";
import type { SpendTable } from "./tables/spend.js";
import type { StateTable } from "./tables/state.js";
import type { TimelineTable } from "./tables/timeline.js";

/** Times are epoch milliseconds, money is whole billionths of a dollar, `unknown` is any JSON. */
export interface Tables {
  runs: RunTable;
  spend: SpendTable;
  ratings: RatingTable;
  events: EventTable;
  plans: PlanTable;
  findings: FindingTable;
  findingHistory: FindingHistoryTable;
  incidents: IncidentTable;
  timeline: TimelineTable;
  series: SeriesTable;
  memory: MemoryTable;
  outbox: OutboxTable;
  state: StateTable;
}

export interface Store extends Tables {
  readonly kind: "sqlite" | "postgres";
  /**
   * Commits all of `work` or none. Transactions run one at a time across all processes, so
   * what `work` reads still holds when it writes. It must use only the tables that it is given.
   */
  transaction<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
