import { CapabilityError } from "./capability-error.js";
import { checkPathText } from "./read-scope.js";

/** Other people's code. Globs and searches enter these folders only when told to by name. */
export const DEPENDENCY_FOLDERS: readonly string[] = [
  ...["node_modules", "bower_components", ".pnpm-store", ".yarn", "vendor"],
  ...[".venv", "venv", "site-packages", "__pycache__", ".tox"],
];

/** Matching backtracks on the host's thread, so its cost has to be bounded. */
const MAX_WILDCARDS_PER_NAME = 6;

export interface GlobPattern {
  /** The start of the pattern that holds no wildcard. */
  base: string;
  /** The base is the whole pattern. */
  isLiteral: boolean;
  /** Whether the file at these names below the base matches. */
  matches(names: readonly string[]): boolean;
  /** Whether the folder at these names below the base can hold a match. */
  leadsToMatches(names: readonly string[]): boolean;
}

function countOf(pattern: RegExp, text: string): number {
  return text.match(pattern)?.length ?? 0;
}

/** Understands `*`, `?`, `**`, `[a-z]` and `{a,b}`. Every other character stands for itself. */
export async function compileGlob(pattern: string): Promise<GlobPattern> {
  checkPathText(pattern);

  const segments = pattern.split("/");
  const firstWild = segments.findIndex((segment) => /[*?[{]/.test(segment));

  if (firstWild === -1) {
    return { base: pattern, isLiteral: true, matches: () => false, leadsToMatches: () => false };
  }

  const wild = segments.slice(firstWild).filter(Boolean);

  if (wild.some((segment) => countOf(/\*+|\{/g, segment) > MAX_WILDCARDS_PER_NAME)) {
    throw new CapabilityError(
      "bad_argument",
      `a name in a pattern takes at most ${MAX_WILDCARDS_PER_NAME} wildcards. Use a simpler pattern.`,
    );
  }

  const { default: picomatch } = await import("picomatch");
  const matcherOf = (glob: string): ((path: string) => boolean) =>
    picomatch(glob.replace(/[()|+]/g, "\\$&"), { dot: true, nonegate: true, noextglob: true });

  // From a `**`, or from braces that span a slash, a segment no longer stands for one name.
  const looseAt = wild.findIndex(
    (segment) => segment.includes("**") || countOf(/\{/g, segment) !== countOf(/\}/g, segment),
  );
  const folderMatchers = wild.slice(0, looseAt).map(matcherOf);
  const maxDepth = pattern.includes("**") ? Number.POSITIVE_INFINITY : wild.length - 1;
  const matchesPath = matcherOf(wild.join("/"));

  return {
    base: segments.slice(0, firstWild).join("/") || (pattern.startsWith("/") ? "/" : "."),
    isLiteral: false,
    matches: (names) => matchesPath(names.join("/")),
    leadsToMatches(names) {
      const name = names.at(-1) ?? "";
      const isSkipped = DEPENDENCY_FOLDERS.includes(name) && !pattern.includes(name);

      return (
        !isSkipped && names.length <= maxDepth && (folderMatchers[names.length - 1]?.(name) ?? true)
      );
    },
  };
}
