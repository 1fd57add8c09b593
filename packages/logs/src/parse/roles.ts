import type { Level } from "../levels.js";

/** The part that a line can play in an entry of several lines. */
export type Role = (typeof PATTERNS)[number][0] | "prose" | "repeat";

export const CAUSED_BY = "Caused by: ";

const FRAMES = [
  String.raw`at .*(?::\d+\)?|line \d+|\((?:Native Method|Unknown Source|<anonymous>)\))(?: \{| ~?\[\S*\])?$`,
  String.raw`\.\.\. \d+ (?:more|common)`,
  String.raw`File ".*", line \d`,
  String.raw`(?:from )?\S+:\d+:in |\S+\.(?:erb|haml|slim|jbuilder):\d+$`,
  String.raw`#\d+ +(?:/|[A-Z]:\\|\{main\}|\[internal|0x)`,
  String.raw`PHP +\d+\. |\[stacktrace\]|(?:PHP )?Stack trace:`,
  String.raw`goroutine \d+ \[|\[signal SIG|stack backtrace:|note: .*run with .RUST_BACKTRACE`,
  String.raw`\w+ \([\d.]+\) \S+:\d+:in |--- End of `,
];

const FILLERS = [
  String.raw`["\]})]+[ ,;]*(?:\[\] *)?$`,
  String.raw`\[previous exception\]|Next \S+: `,
  String.raw`[\w/-]+\.[\w./(*)-]{1,200}\(.*\)$|created by |panic\(`,
];

/** The first that matches wins. */
const PATTERNS = [
  ["blank", /^\s*$/],
  ["traceback", /^Traceback \(most recent call last\)/],
  ["chained", /^(?:During handling of the above|The above exception was)/],
  ["causedBy", new RegExp(String.raw`^(?:${CAUSED_BY}|\s+\*\* \([A-Z][\w.]*\) )`)],
  ["panic", /^thread '[^']*'(?: \(\d+\))? panicked at \S+:$/],
  ["slowQuery", /^# (?:User@Host|Time): /],
  ["exception", /^\S+:\d+:in .*: .* \([A-Z][\w:]+\)$/],
  [
    "indentedException",
    /^\s+(?:---> )?(?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \(\w+\))?: /,
  ],
  ["frame", new RegExp(String.raw`^\s*(?:${FRAMES.join("|")})`)],
  [
    "detail",
    /^[ \t]|^Caused by:$|^(?:[^\s@]+@\S+ )?(?:DETAIL|HINT|STATEMENT|CONTEXT|QUERY|LOCATION): /,
  ],
  // Phoenix puts these between a crash and its exception.
  [
    "detail",
    /^(?:Server: \S+ \(https?\)$|Request: [A-Z]+ \/\S*$|\*\* \(exit\) an exception was raised)/,
  ],
  ["qualifiedException", /^(?:[\w$]+(?:[.\\]|::))+[A-Z][a-z][\w$]*(?::|$| \()/],
  [
    "exception",
    /^(?:Uncaught |Unhandled exception\. |Exception in thread "[^"]*" )?[\w$.\\:]*(?:Error|Exception)(?::|$| [([])/,
  ],
  ["exception", /^\*\* \([A-Z][\w.]*\) /],
  ["filler", new RegExp(`^(?:${FILLERS.join("|")})`)],
] as const;

export function roleOf(message: string): Role {
  return PATTERNS.find(([, pattern]) => pattern.test(message))?.[0] ?? "prose";
}

export function isException(role: Role): boolean {
  return role === "exception" || role === "qualifiedException";
}

/** The level that such a line has whatever its words. */
export function levelOfRole(role: Role): Level | undefined {
  if (role === "slowQuery") {
    return "warning";
  }

  return isException(role) || role === "indentedException" ? "error" : undefined;
}

/** Whether such a line means nothing without the lines above it. */
export function isFragment(role: Role): boolean {
  return ["frame", "detail", "filler", "causedBy", "repeat"].includes(role);
}
