import { type Level, rankOf } from "../levels.js";
import { applicationFrames } from "../parse/frames.js";
import type { LineParser } from "../parse/line-parser.js";
import { formerKeysOf } from "./former-keys.js";
import type { SettledTally } from "./groups.js";
import { clip, sampleOf } from "./sample.js";
import { valuesOf } from "./values.js";

const MAX_TEMPLATE_CHARS = 160;
const MAX_SAMPLE_CHARS = 400;
export const MAX_ENTRY_CHARS = 2000;
const MAX_FORMER_KEYS = 100;

/** The entries of one kind in one file. */
export interface Group {
  key: string;
  path: string;
  level: Level;
  count: number;
  /** The message with `<*>` for each variable part. */
  template: string;
  /** What each `<*>` held. */
  values?: string[];
  /** For access lines. */
  request?: { method: string; route: string; status: number };
  first_line: number;
  last_line: number;
  first_at?: string;
  last_at?: string;
  /** The first entry. */
  sample: string;
  /** With `measure`, for warnings and worse: the newest entry, and the application's frames in it. */
  latest?: string;
  frames?: string[];
  /** With `measure`, for errors: other keys that these entries have had. */
  former_keys?: string[];
}

export function summaryOf(tally: SettledTally, parser: LineParser): Group {
  const { key, path, level, count, request, firstAt, lastAt } = tally;

  return {
    key,
    path,
    template: clip(tally.template, MAX_TEMPLATE_CHARS),
    level,
    count,
    ...(request && {
      request: { method: request.route.method, route: request.route.path, status: request.status },
    }),
    first_line: tally.first.lineNumber,
    last_line: tally.last.lineNumber,
    ...(Number.isFinite(firstAt) && {
      first_at: new Date(firstAt).toISOString(),
      last_at: new Date(lastAt).toISOString(),
    }),
    sample: sampleOf(tally.first, parser, MAX_SAMPLE_CHARS),
  };
}

export function placeholdersOf(tally: SettledTally, parser: LineParser): Pick<Group, "values"> {
  const values = valuesOf(tally, parser);

  return values ? { values } : {};
}

/** What it takes to report trouble, and to recognise it as trouble that was reported before. */
export function evidenceOf(tally: SettledTally, parser: LineParser): Partial<Group> {
  const frames = applicationFrames(parser.textOf(tally.last.raw));
  const entries = rankOf(tally.level) >= rankOf("error") ? new Set([tally.first, tally.last]) : [];
  const formerKeys = new Set([
    ...[...entries].flatMap((entry) => formerKeysOf(entry, parser)),
    ...tally.memberKeys.slice(0, MAX_FORMER_KEYS),
  ]);

  formerKeys.delete(tally.key);

  return {
    latest: sampleOf(tally.last, parser, MAX_ENTRY_CHARS),
    ...(frames.length > 0 && { frames }),
    ...(formerKeys.size > 0 && { former_keys: [...formerKeys] }),
  };
}
