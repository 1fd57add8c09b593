import { isStanding, type Sighting, type TrackedFinding } from "./finding.js";

/** Muted before snoozed or open, and those before resolved. */
function weightOf(finding: TrackedFinding): number {
  return finding.snoozedUntil === "forever" ? 2 : Number(isStanding(finding));
}

/**
 * Hands what is known under a sighting's former keys to its present key. Where one old finding has
 * become several, each inherits it. `replaced` are open ones whose old key is to be deleted; a
 * muted one stays, since another of its heirs may show up later.
 */
export function inheritFormerKeys(
  stored: readonly TrackedFinding[],
  sightings: ReadonlyMap<string, Sighting>,
): { known: TrackedFinding[]; replaced: TrackedFinding[] } {
  const byKey = new Map(stored.map((finding) => [finding.key, finding]));
  const heirs: TrackedFinding[] = [];
  const replaced = new Set<TrackedFinding>();

  for (const { key, formerKeys = [] } of sightings.values()) {
    const formers = formerKeys.flatMap((formerKey) =>
      sightings.has(formerKey) ? [] : (byKey.get(formerKey) ?? []),
    );
    const [former] = formers.toSorted((left, right) => weightOf(right) - weightOf(left));

    if (former && !byKey.has(key)) {
      const settledCount = formers
        .filter(isStanding)
        .reduce((sum, finding) => sum + finding.settledCount, 0);

      heirs.push({ ...former, key, formerKey: former.formerKey ?? former.key, settledCount });
    }

    for (const finding of formers.filter(isStanding)) {
      replaced.add(finding);
    }
  }

  return {
    known: [...stored.filter((finding) => !replaced.has(finding)), ...heirs],
    replaced: [...replaced],
  };
}
