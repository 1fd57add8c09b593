import type { Tables } from "@watch/store";
import type { MessageContext } from "../../messages/context.js";
import { announce } from "../../records/alerts/notices.js";
import { loadFindings, saveFinding, type TrackedFinding } from "../../records/findings/finding.js";
import { advanceFindings } from "../../records/findings/lifecycle.js";
import type { StoreContext } from "../../state/context.js";
import type { StateKey } from "../../state/state-table.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import { sightTroubles } from "./sightings.js";

/** No host can be named `all`, so these never mix with those of an agent named `fleet`. */
export const FLEET_FINDINGS: StateKey = { host: "all", name: "fleet" };

/** Short, but it grows for a host that keeps coming and going. */
const RESOLVE_AFTER_MS = 4 * SECOND_MS;

/** Every host looks every few seconds. Seeing the same again is seldom worth a write. */
function isWorthSaving(before: TrackedFinding | undefined, after: TrackedFinding): boolean {
  return (
    before?.state !== after.state ||
    before.toldAt !== after.toldAt ||
    before.cleanSince !== after.cleanSince ||
    after.lastSeenAt - before.lastSeenAt >= MINUTE_MS
  );
}

async function look(
  context: StoreContext,
  tables: Tables,
): Promise<ReturnType<typeof advanceFindings>> {
  const known = await loadFindings(tables, FLEET_FINDINGS);
  const before = new Map(known.map((finding) => [finding.key, finding]));
  const openKeys = new Set(known.filter(({ state }) => state !== "resolved").map(({ key }) => key));
  const sightings = await sightTroubles(context, tables, openKeys);

  const { findings, changes } = advanceFindings(known, {
    runId: null,
    now: context.clock.now(),
    sightings: new Map(sightings.map((sighting) => [sighting.key, sighting])),
    resolutions: new Map(),
    probeFinished: true,
    blind: false,
    remindMs: DAY_MS,
    resolveAfterMs: RESOLVE_AFTER_MS,
  });

  return {
    changes,
    findings: findings.filter((finding) => isWorthSaving(before.get(finding.key), finding)),
  };
}

/** Hosts watch each other. Whichever sees a change first records it and tells the owner. */
export async function watchHosts(context: MessageContext): Promise<void> {
  if ((await look(context, context.store)).findings.length === 0) {
    return;
  }

  await announce(context, async (notices) => {
    const { findings, changes } = await look(context, notices.tables);

    for (const finding of findings) {
      await saveFinding(notices.tables, FLEET_FINDINGS, finding);
    }

    for (const { kind, finding } of changes) {
      if (kind === "resolved") {
        notices.reassure(`Resolved: ${finding.title}.`);
      } else {
        notices.warn(`${finding.title}. ${finding.detail}`);
      }
    }
  });
}
