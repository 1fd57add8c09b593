import type { Group } from "@watch/logs";
import { DAY_MS } from "../time.js";

const MAX_NEW_ERRORS = 50;
const MAX_KNOWN_ERRORS = 100;
const MAX_REMEMBERED_ERRORS = 1000;
const ERROR_MEMORY_MS = 7 * DAY_MS;

/** By key, when each error was last raised. */
export type KnownErrors = Record<string, number>;

function wordsOf({ template }: Group): string[] {
  return [...new Set(template.match(/\p{L}+/gu))];
}

/** Those that share the fewest words with the others come first, and then the rarest. */
function oddestFirst(groups: readonly Group[]): Group[] {
  const uses = new Map<string, number>();

  for (const word of groups.flatMap(wordsOf)) {
    uses.set(word, (uses.get(word) ?? 0) + 1);
  }

  return groups
    .map((group) => {
      const counts = wordsOf(group).map((word) => uses.get(word) ?? 0);

      return {
        group,
        likeness: counts.reduce((sum, count) => sum + count, 0) / (counts.length || 1),
      };
    })
    .sort((left, right) => left.likeness - right.likeness || left.group.count - right.group.count)
    .map(({ group }) => group);
}

/**
 * Picks the errors that become findings, from groups that come worst first. New ones have an
 * allowance of their own, and half of it goes to the oddest, so that no flood crowds one out.
 */
export function chooseErrors(groups: readonly Group[], known: KnownErrors): Set<Group> {
  const fresh = groups.filter(({ key }) => known[key] === undefined);
  const familiar = groups.filter(({ key }) => known[key] !== undefined);
  const half = MAX_NEW_ERRORS / 2;

  return new Set([
    ...fresh.slice(0, half),
    ...oddestFirst(fresh.slice(half)).slice(0, half),
    ...familiar.slice(0, MAX_KNOWN_ERRORS),
  ]);
}

/** Drops the oldest, to keep the saved state small. */
export function rememberErrors(
  known: KnownErrors,
  raised: Iterable<Group>,
  now: number,
): KnownErrors {
  const all = { ...known, ...Object.fromEntries([...raised].map(({ key }) => [key, now])) };

  return Object.fromEntries(
    Object.entries(all)
      .filter(([, at]) => now - at < ERROR_MEMORY_MS)
      .sort(([, left], [, right]) => right - left)
      .slice(0, MAX_REMEMBERED_ERRORS),
  );
}
