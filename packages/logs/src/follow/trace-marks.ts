import type { Mark } from "./cursor.js";
import { isEarlierCopy, isTwin, MarkMatcher } from "./marks.js";
import { isLiveName, type LogPart, logNameOf } from "./rotation.js";

/** The files of each log, oldest first. */
export type PartsByLog = ReadonlyMap<string, readonly LogPart[]>;

export interface TracedMarks {
  marks: Map<LogPart, Mark>;
  /** Files whose whole content is, for now, in another file too. */
  twins: Set<LogPart>;
  /** Files without a mark whose whole content has been seen in another. */
  copies: Set<LogPart>;
  /** Marks in these logs whose content is nowhere to be found. */
  lost: Mark[];
}

/** Works out where the content behind each mark is now. */
export async function traceMarks(logs: PartsByLog, marks: readonly Mark[]): Promise<TracedMarks> {
  const matcher = new MarkMatcher(marks);
  const logOf = new Map(marks.map((mark) => [mark, logNameOf(mark.path)]));
  const isInTheseLogs = (mark: Mark): boolean => logs.has(logOf.get(mark) ?? "");
  const isUnmarked = (part: LogPart): boolean => !matcher.matches.has(part);

  const parts = [...logs.values()].flat();
  const rotated = parts.filter(({ location }) => !isLiveName(location));
  const twins = new Set<LogPart>();

  // Rotated files choose first: a live file that was emptied may start with the same lines again.
  await matcher.byInode(rotated);

  for (const part of rotated.filter(isUnmarked)) {
    if (await isTwin(part, logs.get(part.log) ?? [])) {
      twins.add(part);
    }
  }

  const distinct = parts.filter((part) => !twins.has(part));
  const isOwn = (part: LogPart, mark: Mark): boolean => logOf.get(mark) === part.log;

  await matcher.byContent(
    rotated.filter((part) => !twins.has(part)),
    isOwn,
  );
  await matcher.byInode(distinct);
  await matcher.byContent(distinct, isOwn);
  await matcher.byContent(distinct, (_, mark) => isInTheseLogs(mark));

  return {
    marks: matcher.matches,
    twins,
    copies: new Set(distinct.filter((part) => isUnmarked(part) && isEarlierCopy(part, marks))),
    lost: [...matcher.unclaimed].filter(isInTheseLogs),
  };
}
