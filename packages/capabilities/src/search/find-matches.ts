import { join } from "node:path";
import { CapabilityError } from "../capability-error.js";
import { standInCluesFor } from "../logs/log-mask.js";
import type { ScopedEntry } from "../read-scope.js";
import { analysePattern } from "./analyse-pattern.js";
import {
  archiveListing,
  type Candidate,
  CONTEXT_CLUES,
  candidateSearch,
  parseCandidates,
} from "./candidates.js";
import { confirmMatches, maskCandidates, type Search } from "./confirm.js";
import { type RipgrepEnd, type RipgrepRun, ripgrep } from "./ripgrep.js";

/** How much of ripgrep's output is held before it is masked and matched. */
const BATCH_LENGTH = 2 * 1024 * 1024;

export interface Found {
  /** One more than the limit, if there are that many. */
  matches: Candidate[];
  /** Names from the searched folder, with the reason. */
  unreadable: { name: string; reason: string }[];
  /** The names of archives that were not opened. */
  skipped: string[];
}

function listUnreadable(end: RipgrepEnd | "stopped"): Found["unreadable"] {
  if (end === "stopped") {
    return [];
  }

  const failures = [
    ...end.stderr.matchAll(/^rg: \.\/?(.*?): (?:.*: )?([^:]*) \(os error (\d+)\)$/gm),
  ];

  const archives = Array.from(end.stderr.matchAll(/^rg: \.\/(.*\.gz): *$/gm), ([, name = ""]) => ({
    name,
    reason: "the archive is damaged",
  }));

  // The message is withheld, since it may quote the secrets that were searched for.
  if (end.code !== 0 && end.code !== 1 && failures.length + archives.length === 0) {
    throw new CapabilityError("failed", "ripgrep could not finish. Try a simpler pattern.");
  }

  return failures
    .filter(([, , , errno]) => errno !== "2")
    .map(([, name = "", reason = ""]) => ({ name, reason: reason.toLowerCase() }))
    .concat(archives);
}

/** A search over all cores. Undefined if it finds too much to sort in one go. */
async function gather(run: RipgrepRun): Promise<{ output: string; end: RipgrepEnd } | undefined> {
  let output = "";

  const end = await ripgrep(run, (lines) => {
    output += lines;

    return output.length < BATCH_LENGTH;
  });

  return end === "stopped" ? undefined : { output, end };
}

/**
 * ripgrep finds every line that could match once masked. Those are masked and matched again, so
 * neither a match nor its absence says anything about a secret.
 */
export async function findMatches(
  target: ScopedEntry,
  isAsked: (name: string) => boolean,
  search: Search,
): Promise<Found> {
  const { pattern, cwd, workspace, signal } = search;
  const wanted = workspace.limits.searchMatches + 1;
  const matches = new Map<string, Candidate>();

  const isAllowed = (name: string): boolean =>
    [name, name.replace(/\.gz$/, "")].every((one) => workspace.scope.allows(join(cwd, one)));
  const isWanted = (name: string): boolean => isAllowed(name) && isAsked(name);
  const runFor = (patterns: string[]): RipgrepRun => ({
    ...candidateSearch(patterns, target, workspace),
    signal,
  });

  async function settle(output: string): Promise<void> {
    const masked = await maskCandidates(parseCandidates(output), isWanted, search);

    for (const match of await confirmMatches(masked, wanted, search)) {
      matches.set(`${match.line}:${match.name}`, match);
    }
  }

  /** Stops at the limit, and at the same place each time, which keeps pages consistent. */
  async function walkInOrder(
    run: RipgrepRun,
  ): Promise<{ output: string; end: RipgrepEnd | "stopped" }> {
    let output = "";

    const end = await ripgrep({ ...run, args: ["--sort=path", ...run.args] }, async (lines) => {
      output += lines;

      if (output.length >= BATCH_LENGTH) {
        await settle(output);
        output = "";
      }

      return matches.size < wanted;
    });

    return { output, end };
  }

  // Words are the quickest to find, and the mask's clues the slowest.
  const { words, avoidsMask } = analysePattern(pattern);
  const clues = [...CONTEXT_CLUES, ...standInCluesFor(pattern)];
  const thorough = runFor([pattern, ...clues, ...(avoidsMask ? [] : workspace.mask.clues())]);

  const { output, end } =
    (words && (await gather(runFor([...words, ...clues])))) ??
    (await gather(thorough)) ??
    (await walkInOrder(thorough));

  await settle(output);

  const archives = target.stats.isDirectory()
    ? await gather({ ...archiveListing(cwd, workspace), signal })
    : undefined;

  return {
    skipped: (archives?.output.match(/.+/g) ?? []).filter(isWanted).sort(),
    matches: [...matches.values()].slice(0, wanted),
    unreadable: listUnreadable(end).filter(({ name }) => isAllowed(name)),
  };
}
