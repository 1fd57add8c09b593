import type { Gap } from "./check.js";

/** The part of a finished look that says which findings it speaks for. */
export interface CheckedKeys {
  id: string;
  /** Those that its check declares in `raises`. */
  keys: readonly string[];
  gaps: readonly Pick<Gap, "kind" | "hides">[];
}

/**
 * What a run says of a finding that it did not sight.
 * - `clean`: the finding's own check looked, and would have seen it.
 * - `unseen`: that check could not look there, so the finding stands.
 * - `retired`: nothing watches it any more.
 */
export type Coverage = "clean" | "unseen" | "retired";

function matchesAny(patterns: readonly string[], key: string): boolean {
  return patterns.some((pattern) =>
    pattern.endsWith("*") ? key.startsWith(pattern.slice(0, -1)) : key === pattern,
  );
}

function isSwitchedOff({ gaps }: CheckedKeys): boolean {
  return gaps.some(({ kind, hides }) => kind === "skipped" && !hides);
}

/** `check` is the id of the look that raised it. Without one, it is any that raises such a key. */
export function coverageOf(
  { key, check }: { key: string; check?: string },
  looks: readonly CheckedKeys[],
): Coverage {
  const owners = looks
    .filter((look) => !isSwitchedOff(look))
    .filter((look) => (check ? look.id === check : matchesAny(look.keys, key)));

  if (owners.length === 0) {
    return "retired";
  }

  const gaps = owners.flatMap((look) => look.gaps);

  return gaps.some(({ hides = ["*"] }) => matchesAny(hides, key)) ? "unseen" : "clean";
}
