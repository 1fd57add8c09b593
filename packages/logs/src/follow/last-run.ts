import type { FileAccess, LogPath } from "../file-access.js";
import type { Span } from "../read/line-reader.js";
import type { Scan } from "../scan.js";
import type { Cursor, Mark } from "./cursor.js";
import { isFinishedArchive, markAfter, markAtEnd } from "./marks.js";
import { isDatedName, isLiveName, isSuperseded, type LogPart, logNameOf } from "./rotation.js";
import { type Survey, surveyLogs } from "./survey.js";
import { traceMarks } from "./trace-marks.js";
import { findUnchangedLogs, type UnchangedLogs } from "./unchanged.js";

const FIRST_LOOK_MS = 24 * 3_600_000;
const MAX_REMEMBERED_PATTERNS = 200;

const LOST_CONTENT =
  "It was emptied, replaced or removed since the last run, and no rotated copy was found. Entries written in between may be lost.";

/** What one call did, to be kept only if the whole call succeeds. */
interface Advance {
  /** Marks of the previous run that are replaced or given up. */
  retired: Mark[];
  ends: Mark[];
  /** How far files got before they failed. */
  partial: Mark[];
}

function spanOf(part: LogPart, survey: Survey, start?: Mark, end?: Mark): Span {
  const from = start?.offset ?? 0;
  const to = isFinishedArchive(part, end) ? undefined : end?.offset;

  return {
    start: from,
    linesBefore: start ? start.lines : 0,
    end: isFinishedArchive(part, start) ? from : to,
    takesUnfinishedLine: end !== undefined || isSuperseded(part, survey.logs.get(part.log) ?? []),
  };
}

/** Old rotated files are cleared away all the time. Only one that was being written is a loss. */
function wasBeingWritten({ path, offset }: Mark, { logs }: Survey): boolean {
  const isStillThere = logs.get(logNameOf(path))?.some(({ location }) => location === path);

  return offset > 0 && (isLiveName(path) || (isDatedName(path) && isStillThere === true));
}

/**
 * One run's window on the logs. It starts at the previous run's marks, and ends where this run
 * first looked at each log, so that every call sees the same entries and none falls between runs.
 */
export class LastRun {
  readonly #previous: Cursor;
  readonly #unchanged: UnchangedLogs;
  readonly #knownLogs: Set<string>;
  readonly #patterns: Set<string>;

  readonly #retired = new Set<Mark>();
  readonly #ends: Mark[] = [];
  readonly #partial = new Map<string, Mark>();
  /** Logs whose window is fixed: a file that appears in one now is for the next run. */
  readonly #closedLogs = new Set<string>();

  constructor(
    private readonly access: FileAccess,
    saved: Cursor | undefined,
    private readonly now: number,
  ) {
    this.#previous = saved ?? { at: now, patterns: [], marks: [] };
    this.#unchanged = findUnchangedLogs(this.#previous.marks, access);
    this.#knownLogs = new Set(this.#previous.marks.map(({ path }) => logNameOf(path)));
    this.#patterns = new Set(this.#previous.patterns);
  }

  /** The time from which a log that no run has read is read. */
  get firstLookFrom(): number {
    return Math.min(this.now - FIRST_LOOK_MS, this.#previous.at);
  }

  async read(patterns: string[], files: readonly LogPath[], scan: Scan): Promise<void> {
    const isNamed = await this.access.matcher(patterns);
    const { logs, realPaths } = this.#unchanged;
    const expected = [...this.#knownLogs].filter((log) => !logs.has(log) && isNamed(log));
    const changed = files.filter(({ realPath }) => !realPaths.has(realPath));
    const survey = await surveyLogs(changed, expected, this.access, scan);

    scan.files.push(
      ...files.filter(({ realPath }) => realPaths.has(realPath)).map(({ path }) => path),
    );

    const advance = await this.#readWindow(patterns, survey, scan);

    this.#keep(advance, survey);

    if (scan.unreadable.length === 0) {
      for (const pattern of patterns) {
        this.#patterns.delete(pattern);
        this.#patterns.add(pattern);
      }
    }
  }

  async #readWindow(patterns: string[], survey: Survey, scan: Scan): Promise<Advance> {
    const starts = await traceMarks(survey.logs, this.#previous.marks);
    const ends = await traceMarks(survey.logs, this.#ends);
    const advance: Advance = {
      retired: this.#giveUp(starts.lost, survey, scan),
      ends: [],
      partial: [],
    };

    const watched = patterns.filter((pattern) => this.#previous.patterns.includes(pattern));
    const wasWatched = await this.access.matcher(watched);

    for (const part of [...survey.logs.values()].flat()) {
      const start = starts.marks.get(part);
      const end = ends.marks.get(part);
      const isKnown = start !== undefined || this.#knownLogs.has(part.log);
      const isWanted = survey.named.has(part) || (isKnown && survey.followed.has(part.log));

      if (starts.twins.has(part) || (!end && this.#closedLogs.has(part.log))) {
        continue;
      }

      // Marking what is passed over keeps the next run from taking it for new.
      if (starts.copies.has(part) || (!isKnown && !isWanted)) {
        advance.ends.push(...(end ? [] : [await markAtEnd(part)]));
      } else if (isWanted) {
        const startTime = isKnown || wasWatched(part.location) ? undefined : this.firstLookFrom;
        const orEnd = scan.readsIdleLogs && part === survey.logs.get(part.log)?.at(-1);
        const progress = await scan.read(part, spanOf(part, survey, start, end), startTime, orEnd);

        if (!end) {
          advance[progress.hasFailed ? "partial" : "ends"].push(markAfter(part, progress, start));
          advance.retired.push(...(start ? [start] : []));
        }
      }
    }

    return advance;
  }

  /** Reports the gaps. A mark is kept while its content may be in a file that failed to open. */
  #giveUp(lost: Mark[], survey: Survey, scan: Scan): Mark[] {
    const isBlocked = (log: string): boolean =>
      survey.blocked.has(log) ||
      scan.unreadable.some(({ path }) => path === "." || log.startsWith(`${path}/`));
    const givenUp = lost.filter(({ path }) => {
      const log = logNameOf(path);

      return !isBlocked(log) && (survey.followed.has(log) || !isLiveName(path));
    });

    for (const { path } of givenUp.filter((mark) => wasBeingWritten(mark, survey))) {
      scan.gaps.push({ path, reason: LOST_CONTENT });
    }

    return givenUp;
  }

  #keep({ retired, ends, partial }: Advance, { followed, blocked }: Survey): void {
    const unsettled = new Set([...blocked, ...partial.map(({ path }) => logNameOf(path))]);

    for (const mark of retired) {
      this.#retired.add(mark);
    }

    for (const mark of ends) {
      this.#ends.push(mark);
      this.#partial.delete(mark.path);
    }

    for (const mark of partial) {
      this.#partial.set(mark.path, mark);
    }

    for (const log of [...followed].filter((name) => !unsettled.has(name))) {
      this.#closedLogs.add(log);
    }
  }

  cursor(): Cursor {
    const untouched = this.#previous.marks.filter((mark) => !this.#retired.has(mark));

    return {
      at: this.now,
      patterns: [...this.#patterns].slice(-MAX_REMEMBERED_PATTERNS),
      marks: [...untouched, ...this.#ends, ...this.#partial.values()],
    };
  }
}
