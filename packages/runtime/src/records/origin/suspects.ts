import { formatDuration } from "../../project/duration.js";
import { DAY_MS, MINUTE_MS } from "../../util/clock.js";
import { shorten } from "../../util/text.js";
import type { Origin } from "../findings/finding.js";
import type { Frame } from "./frames.js";

const RECENT_MS = DAY_MS;
const CLOCK_SKEW_MS = 2 * MINUTE_MS;
const MAX_EXAMINED_COMMITS = 15;
const MAX_PATCH_CHARS = 3000;

/** A change this close to the failing line is probably in the same function. */
const NEARBY_LINES = 5;

/** What an error says is missing: a quoted key, a property, a column, a variable. */
const MISSING_NAME =
  /(?:KeyError: |key |attribute |property |reading |method |variable |name |named |module |column:? |relation |table:? )["'`$]*(?:\w+\.)*([A-Za-z_]\w{2,})(?:["'`]| does not exist|$)|(\w{3,}) is not (?:defined|a function)/gim;

const NOT_CODE =
  /\.(md|txt|rst|lock)$|(^|\/)(docs?|tests?|spec|__tests__)\/|[._](test|spec)\.\w+$|-lock\./;

export interface Commit {
  hash: string;
  date: string;
  subject: string;
}

export interface ChangedFile {
  path: string;
  patch: string;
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

interface Evidence {
  /** From 1 to 5. Evidence that is far weaker than another commit's does not count. */
  strength: number;
  file: ChangedFile;
  what: string;
}

/** How far a line is from the nearest change in a patch, and where it stood before the patch. */
function followLine(patch: string, line: number): { distance: number; before: number } {
  let [position, distance, before] = [0, Number.POSITIVE_INFINITY, line];

  for (const text of patch.split("\n")) {
    const [isAdded, isRemoved] = [text.startsWith("+"), text.startsWith("-")];

    if (isAdded || isRemoved) {
      // A removed line lay just above the present position.
      distance = Math.min(distance, Math.abs(position - (isRemoved ? 0.5 : 0) - line));
      before += isAdded ? -Number(position < line) : Number(position <= line);
    }

    position = Number(
      /^@@ \S+ \+(\d+)/.exec(text)?.[1] ?? position + Number(isAdded || text.startsWith(" ")),
    );
  }

  return { distance, before };
}

function evidenceOfFrame(
  file: ChangedFile,
  frame: Frame,
  line: number,
  isInnermost: boolean,
): Evidence[] {
  const { distance } = followLine(file.patch, line);
  const place = `${frame.path}:${frame.line}`;

  if (distance === 0) {
    return [{ file, strength: isInnermost ? 5 : 3, what: `the failing line, ${place},` }];
  }

  if (distance <= NEARBY_LINES) {
    return [{ file, strength: isInnermost ? 3 : 1, what: `the code next to ${place}` }];
  }

  return isInnermost
    ? [{ file, strength: 1, what: `another part of the failing file, ${frame.path},` }]
    : [];
}

/** A name counts if the patch brings it in or takes it away, not if it merely rewrites a line with it. */
function evidenceOfNames(file: ChangedFile, names: readonly string[]): Evidence[] {
  const countIn = (marker: string, name: string): number =>
    file.patch
      .split("\n")
      .filter((text) => text.startsWith(marker) && text.split(/\W+/).includes(name)).length;

  return names
    .filter((name) => !NOT_CODE.test(file.path) && countIn("+", name) !== countIn("-", name))
    .map((name) => ({
      file,
      strength: 4,
      what: `"${name}", which the error names, in ${file.path}`,
    }));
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

/** The commits that changed the failing code shortly before it failed, the likeliest first. Being new is no evidence. */
export async function findSuspects(
  failure: Failure,
  history: CodeHistory,
): Promise<NonNullable<Origin["suspects"]>> {
  const names = [...failure.message.matchAll(MISSING_NAME)].map(
    ([, quoted, bare]) => quoted ?? bare ?? "",
  );
  const examined = history.commits.slice(
    0,
    history.commits.findLastIndex((commit) => effectiveAt(commit, failure, history)) + 1,
  );
  const lines = failure.frames.map(({ line }) => line);
  const found = [];

  for (const commit of names.length + lines.length > 0
    ? examined.slice(0, MAX_EXAMINED_COMMITS)
    : []) {
    const effective = effectiveAt(commit, failure, history);
    const files = effective ? await history.filesOf(commit.hash) : [];
    const evidence = files.flatMap((file) => evidenceOfNames(file, names));

    for (const [depth, frame] of failure.frames.entries()) {
      const [file, line = 0] = [files.find(({ path }) => path === frame.path), lines[depth]];

      evidence.push(...(file ? evidenceOfFrame(file, frame, line, depth === 0) : []));
      lines[depth] = file ? followLine(file.patch, line).before : line;
    }

    const [best] = evidence.sort((left, right) => right.strength - left.strength);

    if (best && effective) {
      const leadMs = failure.firstAt - effective.at;
      const when = leadMs < MINUTE_MS ? "just" : formatDuration(leadMs - (leadMs % MINUTE_MS));

      found.push({
        strength: best.strength,
        commit: commit.hash,
        subject: commit.subject,
        reason: `It changed ${best.what} and was ${effective.verb} ${when} before the first error.`,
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
