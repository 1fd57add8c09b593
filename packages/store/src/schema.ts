import type { ColumnType, Generated, Kysely } from "kysely";
import type { EventRecord } from "./tables/events.js";
import type { FindingEvent } from "./tables/finding-history.js";
import type { FindingRecord } from "./tables/findings.js";
import type { NewIncident } from "./tables/incidents.js";
import type { MemoryVersion } from "./tables/memory.js";
import type { NewMessage } from "./tables/outbox.js";
import type { PlanRecord } from "./tables/plans.js";
import type { RatingRecord } from "./tables/ratings.js";
import type { RunRecord, RunTally } from "./tables/runs.js";
import type { SeriesChunk, SeriesKey, SeriesRecord } from "./tables/series.js";
import type { SpendRecord, SpendTotal } from "./tables/spend.js";
import type { StateRecord } from "./tables/state.js";
import type { TimelineRecord } from "./tables/timeline.js";

/** Keeps the tables apart from an application's own, in a shared Postgres database. */
export const POSTGRES_SCHEMA = "watch";

/** Booleans are read as 0 or 1, and JSON is text. */
type Column<Field> = unknown extends Field
  ? string
  : [Field] extends [boolean]
    ? ColumnType<number, boolean, boolean>
    : Field;

type Row<Fields> = { [Name in keyof Fields]: Column<Fields[Name]> };

/** A sum of other rows. It counts unknown costs, since a flag could not be taken back out. */
type Rollup<Fields> = Row<Omit<Fields, "hasUnknownCost">> & { key: string; unknownCosts: number };

export interface Schema {
  watchMigrations: { version: number };
  runs: Row<RunRecord> & { position: Generated<number> };
  runTallies: Rollup<RunTally>;
  spend: Row<SpendRecord>;
  spendTotals: Rollup<SpendTotal> & { periodStart: number; calls: number };
  ratings: Row<RatingRecord> & { position: Generated<number> };
  events: Row<EventRecord>;
  plans: Row<PlanRecord>;
  findings: Row<FindingRecord>;
  findingHistory: Row<FindingEvent> & { position: Generated<number> };
  incidents: Row<NewIncident> & { id: Generated<number> };
  timeline: Row<TimelineRecord> & { position: Generated<number> };
  series: Row<Omit<SeriesRecord, "week">>;
  seriesWeeks: SeriesKey & { week: string };
  seriesChunks: Row<SeriesChunk>;
  memory: Row<MemoryVersion>;
  outbox: Row<NewMessage> & { id: Generated<number> };
  state: Row<StateRecord>;
}

export type Db = Kysely<Schema>;
