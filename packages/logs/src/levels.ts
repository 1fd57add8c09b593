/** From mildest to worst. */
export const LEVELS = ["debug", "info", "warning", "error", "fatal"] as const;

export type Level = (typeof LEVELS)[number];

const SPELLINGS: Record<Level, string> = {
  debug: "debug debug1 debug2 dbg trace trc verbose fine finer finest d v",
  info: "info inf information notice note log i",
  warning: "warning warnings warn wrn w",
  error: "error errors err severe failure e",
  fatal: "fatal ftl critical crit alert emergency emerg panic dpanic f",
};

const LEVEL_BY_SPELLING = new Map(
  LEVELS.flatMap((level) =>
    SPELLINGS[level]
      .split(" ")
      .flatMap((spelling) => [
        [spelling, level] as const,
        [spelling.toUpperCase(), level] as const,
      ]),
  ),
);

export function levelNamed(name: string): Level | undefined {
  return LEVEL_BY_SPELLING.get(name) ?? LEVEL_BY_SPELLING.get(name.toLowerCase());
}

export function rankOf(level: Level): number {
  return LEVELS.indexOf(level);
}

export function levelOfSyslogSeverity(severity: number): Level {
  const levels = ["fatal", "fatal", "fatal", "error", "warning", "info", "info"] as const;

  return levels[severity] ?? "debug";
}

export function levelOfHttpStatus(status: number): Level {
  if (status >= 500) {
    return "error";
  }

  return status >= 400 ? "warning" : "info";
}

/** A whole word that is neither negated nor part of a path, a name or a `key=value` pair. */
function said(words: string): RegExp {
  return new RegExp(String.raw`(?<![\w/.=-]|\b(?:no|0|without) )(?:${words})(?![\w/=-]|\.\w)`, "i");
}

const ANY_TROUBLE =
  /err|exception|fatal|panic|fault|memory|deadlock|traceback|warn|fail|denied|refused|timed/i;

const LEVEL_BY_WORDING: [RegExp, Level][] = [
  [said("fatal|panic|segfault|segmentation fault|out of memory"), "fatal"],
  [said("error|exception|deadlock|traceback|uncaught"), "error"],
  [/\w(?:Error|Exception)(?::|$| [([])/, "error"],
  [said("warning|failed|failure|denied|refused|timed out"), "warning"],
];

/** The level of a message that states none, judged by its wording. */
export function inferLevel(message: string): Level {
  if (!ANY_TROUBLE.test(message)) {
    return "info";
  }

  return LEVEL_BY_WORDING.find(([wording]) => wording.test(message))?.[1] ?? "info";
}
