import { formatDuration } from "../../project/duration.js";
import { DAY_MS, MINUTE_MS } from "../../util/clock.js";
import { shorten } from "../../util/text.js";
import type { Origin } from "../findings/finding.js";
import { type ChangedFile, examine, type Trail } from "./blame.js";
import type { Frame } from "./frames.js";

const RECENT_MS = DAY_MS;
const CLOCK_SKEW_MS = 2 * MINUTE_MS;
const MAX_PATCH_CHARS = 3000;

/** What an error says is missing: a quoted key, a property, a column, a variable. */
const MISSING_NAME =
  /(?:KeyError: |key |attribute |property |reading |method |variable |name |named |module |column:? |relation |table:? )["'`$]*(?:\w+\.)*([A-Za-z_]\w{2,})(?:["'`]| does not exist|$)|(\w{3,}) is not (?:defined|a function)/gim;

export interface Commit {
  hash: string;
  date: string;
  subject: string;
}

export interface Failure {
  /** The error's own words, without frames. */
  message: string;
  /** Innermost first. */
  frames: readonly Frame[];
  firstAt: number;
}

export interface CodeHistory {
  /** Newest first. */
  commits: readonly Commit[];
  /** When each lately deployed commit was. */
  deployedAt: ReadonlyMap<string, number>;
  filesOf(commit: string): Promise<ChangedFile[]>;
}

/** When a commit came into effect, if that was shortly before the failure. */
function effectiveAt(
  { hash, date }: Commit,
  { firstAt }: Failure,
  { deployedAt }: CodeHistory,
): { at: number; verb: string } | undefined {
  const [committed, deployed] = [Date.parse(date), deployedAt.get(hash)];

  if (committed > firstAt + CLOCK_SKEW_MS) {
    return undefined;
  }

  if (deployed !== undefined) {
    return { at: deployed, verb: "deployed" };
  }

  return firstAt - committed <= RECENT_MS ? { at: committed, verb: "committed" } : undefined;
}

function describeLead(leadMs: number): string {
  return leadMs < MINUTE_MS ? "just" : formatDuration(leadMs - (leadMs % MINUTE_MS));
}

/** The commits that changed the failing code shortly before it failed, the likeliest first. Being new is no evidence. */
export async function findSuspects(
  failure: Failure,
  history: CodeHistory,
): Promise<NonNullable<Origin["suspects"]>> {
  const found = [];

  let trail: Trail = {
    names: [...failure.message.matchAll(MISSING_NAME)].map(
      ([, quoted, bare]) => quoted ?? bare ?? "",
    ),
    lines: failure.frames.map((frame, depth) => ({
      frame,
      line: frame.line,
      isInnermost: depth === 0,
    })),
  };

  // The oldest may be the first commit, or the end of a shallow clone, which seems to write every line.
  for (const commit of history.commits.slice(0, -1)) {
    const effective = effectiveAt(commit, failure, history);

    if (!effective || trail.names.length + trail.lines.length === 0) {
      continue;
    }

    const { evidence, rest } = examine(await history.filesOf(commit.hash), trail);
    const [best] = evidence.sort((left, right) => right.strength - left.strength);

    trail = rest;

    if (best) {
      found.push({
        strength: best.strength,
        commit: commit.hash,
        subject: commit.subject,
        reason: `It changed ${best.what} and was ${effective.verb} ${describeLead(failure.firstAt - effective.at)} before the first error.`,
        patch: shorten(`--- ${best.file.path}\n${best.file.patch}`, MAX_PATCH_CHARS),
      });
    }
  }

  const strongest = Math.max(0, ...found.map(({ strength }) => strength));

  return found
    .filter(({ strength }) => strength >= strongest - 1)
    .sort((left, right) => right.strength - left.strength)
    .map(({ strength: _strength, ...suspect }) => suspect);
}
