/** From mildest to worst. */
export const LEVELS = ["debug", "info", "warning", "error", "fatal"] as const;

export type Level = (typeof LEVELS)[number];

const SPELLINGS: Record<Level, string> = {
  debug: "debug debu dbug trce debug1 debug2 dbg trace trc vrb verbose fine finer finest d v",
  info: "info inf information informational notice note log i",
  warning: "warning warnings warn wrn w",
  error: "error errors erro err severe failure e",
  fatal: "fatal fata pani ftl critical crit alert emergency emerg panic dpanic f",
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

export function worseOf(left: Level, right: Level): Level {
  return rankOf(left) >= rankOf(right) ? left : right;
}

export function levelOfSyslogSeverity(severity: number): Level {
  const levels = ["fatal", "fatal", "fatal", "error", "warning", "info", "info"] as const;

  return levels[severity] ?? "debug";
}

/** 501 and 505 answer a request that makes no sense, which is the fault of its sender. */
export function levelOfHttpStatus(status: number): Level {
  if (status >= 500 && status !== 501 && status !== 505) {
    return "error";
  }

  return status >= 400 ? "warning" : "info";
}
