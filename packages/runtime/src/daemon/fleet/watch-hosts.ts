import type { Tables } from "@watch/store";
import type { MessageContext } from "../../messages/context.js";
import { advanceFindings } from "../../records/findings/advance.js";
import { loadFindings, type TrackedFinding } from "../../records/findings/finding.js";
import type { Observation } from "../../records/findings/observation.js";
import { withExcuses } from "../../records/incidents/excuses.js";
import { recordObservation } from "../../records/incidents/record.js";
import { tellIncidents } from "../../records/paging/tell.js";
import { quietWindows } from "../../records/quiet.js";
import type { StoreContext } from "../../state/context.js";
import type { StateKey } from "../../state/state-table.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import { sightTroubles } from "./sightings.js";

/** No host can be named `all`, so these never mix with those of an agent named `fleet`. */
export const FLEET_FINDINGS: StateKey = { host: "all", name: "fleet" };

const RESOLVE_AFTER_MS = 4 * SECOND_MS;

/** Every host looks every few seconds. Seeing the same again is seldom worth a write. */
function isWorthSaving(before: TrackedFinding | undefined, after: TrackedFinding): boolean {
  return (
    before?.state !== after.state ||
    before.isExcused !== after.isExcused ||
    before.cleanSince !== after.cleanSince ||
    after.lastSeenAt - before.lastSeenAt >= MINUTE_MS
  );
}

/** Gives nothing if there is nothing to save. */
async function look(context: StoreContext, tables: Tables): Promise<Observation | undefined> {
  const now = context.clock.now();
  const known = await loadFindings(tables, FLEET_FINDINGS);
  const before = new Map(known.map((finding) => [finding.key, finding]));
  const openKeys = new Set(known.filter(({ state }) => state !== "resolved").map(({ key }) => key));
  const troubles = await sightTroubles(context, tables, openKeys);
  const windows = troubles.length > 0 ? await quietWindows(tables) : [];
  const sightings = withExcuses(troubles, { windows, lookedAt: now, now, restarts: [], known });

  const observation: Observation = {
    owner: FLEET_FINDINGS,
    runId: null,
    now,
    sightings: new Map(sightings.map((sighting) => [sighting.key, sighting])),
    resolutions: new Map(),
    coverage: () => "clean",
    isFinal: true,
    resolveAfterMs: RESOLVE_AFTER_MS,
  };

  const { findings } = advanceFindings(known, observation);

  return findings.some((finding) => isWorthSaving(before.get(finding.key), finding))
    ? observation
    : undefined;
}

/** Hosts watch each other. Whichever sees a change first records it and tells the owner. */
export async function watchHosts(context: MessageContext): Promise<void> {
  if (!(await look(context, context.store))) {
    return;
  }

  await context.store.transaction(async (tables) => {
    const observation = await look(context, tables);

    if (observation) {
      await recordObservation(tables, observation);
      await tellIncidents(context, tables, {
        witnessOf: ({ findings }) =>
          findings.some(({ host }) => host === FLEET_FINDINGS.host)
            ? { remindMs: DAY_MS }
            : undefined,
      });
    }
  });
}
