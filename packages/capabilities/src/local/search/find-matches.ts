import { join } from "node:path";
import { CapabilityError } from "../../capability-error.js";
import type { ScopedEntry } from "../../read-scope.js";
import { type Candidate, candidateSearch, parseCandidates } from "./candidates.js";
import { confirmMatches, maskCandidates, type Search } from "./confirm.js";
import { type RipgrepEnd, ripgrep } from "./ripgrep.js";

/** How much of ripgrep's output is held before it is masked and matched. */
const BATCH_LENGTH = 2 * 1024 * 1024;

export interface Found {
  /** One more than the limit, if there are that many. */
  matches: Candidate[];
  /** Names from the searched folder, with the reason. */
  unreadable: { name: string; reason: string }[];
}

function listUnreadable(end: RipgrepEnd | "stopped"): Found["unreadable"] {
  if (end === "stopped") {
    return [];
  }

  const failures = [
    ...end.stderr.matchAll(/^rg: \.\/?(.*?): (?:.*: )?([^:]*) \(os error (\d+)\)$/gm),
  ];

  // The message is withheld, since it may quote the secrets that were searched for.
  if (end.code !== 0 && end.code !== 1 && failures.length === 0) {
    throw new CapabilityError("failed", "ripgrep could not finish. Try a simpler pattern.");
  }

  return failures
    .filter(([, , , errno]) => errno !== "2")
    .map(([, name = "", reason = ""]) => ({ name, reason: reason.toLowerCase() }));
}

/**
 * ripgrep finds the lines that match or may hold a secret. Those are masked and matched again,
 * so neither a match nor its absence says anything about a secret.
 */
export async function findMatches(
  target: ScopedEntry,
  isAsked: (name: string) => boolean,
  search: Search,
): Promise<Found> {
  const { pattern, cwd, workspace, signal } = search;
  const wanted = workspace.limits.searchMatches + 1;
  const run = { ...candidateSearch(pattern, target, workspace), signal };
  const isAllowed = (name: string): boolean => workspace.scope.allows(join(cwd, name));
  const matches = new Map<string, Candidate>();
  let batch = "";

  async function settleBatch(output: string): Promise<void> {
    const isWanted = (name: string): boolean => isAllowed(name) && isAsked(name);
    const masked = await maskCandidates(parseCandidates(output), isWanted, search);

    for (const match of await confirmMatches(masked, wanted, search)) {
      matches.set(`${match.line}:${match.name}`, match);
    }
  }

  let end = await ripgrep(run, (lines) => {
    batch += lines;

    return batch.length < BATCH_LENGTH;
  });

  // Too much to sort in one go. A walk in order can stop at the limit, and stops at the same
  // place each time, which keeps pages consistent.
  if (end === "stopped") {
    batch = "";

    end = await ripgrep({ ...run, args: ["--sort=path", ...run.args] }, async (lines) => {
      batch += lines;

      if (batch.length >= BATCH_LENGTH) {
        await settleBatch(batch);
        batch = "";
      }

      return matches.size < wanted;
    });
  }

  await settleBatch(batch);

  return {
    matches: [...matches.values()].slice(0, wanted),
    unreadable: listUnreadable(end).filter(({ name }) => isAllowed(name)),
  };
}
