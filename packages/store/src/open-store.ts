import { openBackend } from "./backends/open-backend.js";
import { Database, type Session } from "./database.js";
import { migrate } from "./migrations/migrate.js";
import { eventTable } from "./queries/events.js";
import { findingHistoryTable } from "./queries/finding-history.js";
import { findingTable } from "./queries/findings.js";
import { incidentTable } from "./queries/incidents.js";
import { memoryTable } from "./queries/memory.js";
import { outboxTable } from "./queries/outbox.js";
import { planTable } from "./queries/plans.js";
import { ratingTable } from "./queries/ratings.js";
import { runTable } from "./queries/runs.js";
import { seriesTable } from "./queries/series.js";
import { spendTable } from "./queries/spend.js";
import { stateTable } from "./queries/state.js";
import { timelineTable } from "./queries/timeline.js";
import type { Store, Tables } from "./store.js";

function tablesOf(session: Session): Tables {
  return {
    runs: runTable(session),
    spend: spendTable(session),
    ratings: ratingTable(session),
    events: eventTable(session),
    plans: planTable(session),
    findings: findingTable(session),
    findingHistory: findingHistoryTable(session),
    incidents: incidentTable(session),
    timeline: timelineTable(session),
    series: seriesTable(session),
    memory: memoryTable(session),
    outbox: outboxTable(session),
    state: stateTable(session),
  };
}

export async function openDatabase(location: string): Promise<Database> {
  const database = new Database(await openBackend(location));

  try {
    await migrate(database);
  } catch (error) {
    await database.close();

    throw error;
  }

  return database;
}

/** Opens the store at a file path or a `postgres://` URL, creating or upgrading it as needed. */
export async function openStore(location: string): Promise<Store> {
  const database = await openDatabase(location);

  return {
    ...tablesOf(database),
    kind: database.backend.kind,
    transaction: (work) => database.transaction((session) => work(tablesOf(session))),
    close: () => database.close(),
  };
}
