import type { Level } from "../levels.js";

/** A whole word that is neither negated nor part of a path, a name or a `key=value` pair. */
function said(words: string): RegExp {
  return new RegExp(String.raw`(?<![\w/.=-]|\b(?:no|0|without) )(?:${words})(?![\w/=-]|\.\w)`, "i");
}

const ANY_TROUBLE =
  /err|exception|fatal|panic|fault|memory|deadlock|traceback|warn|fail|denied|refused|timed|crash|dumped|space|unhandled|^Killed/i;

/** Where a stranger's words stand: in quotes, in a path or a query, or as a user's name. */
const CHOSEN_TEXT =
  /"[^"]*"|(?<!\w)'[^']*'|(?<![\w/])\/\S+|\?\S+|\b(?:user(?:name)?|account|query|search(?:ed)?(?: for)?|subject):? +(?:(?:term|query): .*|[^\s"]*"[^"]*"|\S+)|\bfor \S+ from\b/gi;

/** "error" where it names a part of the program or a statistic, or says that there was none. */
const NO_FAULT = new RegExp(
  [
    String.raw`\berror (?:handlers?|reports|pages?|counts?|rates?|totals?|budget|logs?)\b`,
    // With an object, as in "Error handling request", these are verbs.
    String.raw`\berror (?:handling|reporting|logging|tracking)(?=$|[.,;)]| (?:is|was|enabled|disabled|initiali[sz]ed|configured|started|active|with|set|middleware)\b)`,
    String.raw`\berror: (?:null|nil|none|false)(?=$|[,;)])`,
  ].join("|"),
  "gi",
);

const LEVEL_BY_WORDING: [RegExp, Level][] = [
  [
    said("^fatal|^panic|fatal(?=:| error| exception| signal)|panic(?=:| serving)|kernel panic"),
    "fatal",
  ],
  [
    said("segfault|segmentation fault|out of memory|core dumped|crashed by signal|^Killed$"),
    "fatal",
  ],
  [said("error|exception|deadlock|traceback|uncaught|unhandled ?(?:promise ?)?rejection"), "error"],
  [said("crashed|panicked|cannot allocate memory|no space left on device|^npm ERR"), "error"],
  [/\w(?:Error|Exception)(?::|$| [([])/, "error"],
  [said("warning|failed|failure|denied|refused|timed out"), "warning"],
];

/** The level of a message that states none, judged by its wording. */
export function inferLevel(message: string): Level {
  if (!ANY_TROUBLE.test(message)) {
    return "info";
  }

  const own = message.replace(CHOSEN_TEXT, "_").replace(NO_FAULT, "_");

  return LEVEL_BY_WORDING.find(([wording]) => wording.test(own))?.[1] ?? "info";
}
