import { CHUNK_NAME } from "../shared/protocol.js";

const LOCATION = new RegExp(`^${CHUNK_NAME}:(\\d+):`);
const SYNTAX_ERROR = / near ('|<eof>)/;
const MISSING_NAME = /attempt to (?:call|index) a nil value \((global|field|method) '(\w+)'\)/;
const MAX_QUOTED_CHARS = 200;
const MAX_LISTED_NAMES = 60;

/** Habits from other languages, recognised in the line that did not parse. */
const SYNTAX_HINTS: [line: RegExp, hint: string][] = [
  [/^```/, "Send plain Lua, without a markdown fence."],
  [/^function\s*\(/, "Write the statements alone, without function() … end around them."],
  [/!=/, "Write ~= for 'not equal'."],
  [/===/, "Write == for 'equal'."],
  [/&&|\|\||[\s(]!\w/, "Write and, or, not."],
  [/\w\s*(\+=|-=|\*=|\.\.=|\+\+)/, "Write x = x + 1: Lua has no += or ++."],
  [/^(\/\/|\/\*|#)/, "Comments start with --."],
  [/^(let|const|var) /, "Declare a variable with local."],
  [/\bcontinue\b/, "Lua has no continue. Use goto next, with ::next:: at the end of the loop."],
  [/\belif\b/, "Write elseif."],
  [/=\s*\[(?![[=])/, "Write a list with braces: {1, 2, 3}."],
  [/[{,]\s*"?\w+"?:\s/, "Write a table as {key = value}."],
];

const MESSAGE_HINTS: [message: RegExp, hint: string][] = [
  [/invalid escape sequence/, "Lua patterns escape with %, as in %d. Write a regex as [[\\d+]]."],
  [/'\)' expected.* near '='/, "Name arguments with braces, as in f{name='x'}. Compare with ==."],
  [/'then' expected near '='/, "Write == for 'equal'."],
  [/'[})]' expected.* near <eof>/, "A bracket is left open. Close each { and ( at the end."],
  [/unfinished string/, "Write text that spans lines as [[...]]."],
  [
    /'end' expected/,
    "Each if, for, while and function needs its own end. Write elseif as one word.",
  ],
  [
    /\((global '(io|require|package|debug|dofile|loadfile)'|field '(execute|getenv|exit)')\)/,
    "The sandbox has no io, require, debug, os.execute, os.getenv or os.exit.",
  ],
  [/concatenate a (nil|boolean)/, "Wrap a value that may be missing in tostring(value)."],
  [/concatenate a table/, "Join a list with table.concat(list, ', '), or pick one of its fields."],
  [/arithmetic on a string|attempt to add a 'string'/, "Join strings with .. and not with +."],
  [/attempt to compare (string with number|number with string)/, "Convert with tonumber(text)."],
  [/call a table value.*for iterator/, "Loop with ipairs(list) or pairs(table)."],
  [/table expected, got (nil|string)/, "The value is not a table. Print it to see what it holds."],
  [/malformed pattern|unfinished capture/, "For plain text use text:find(needle, 1, true)."],
  [/method 'split'/, 'Split with: for part in text:gmatch("[^,]+") do ... end'],
  [/method 'trim'/, 'Trim with text:match("^%s*(.-)%s*$").'],
  [/method '(contains|includes|starts_?with)'/i, "Search with text:find(needle, 1, true)."],
  [/An argument holds a function at /, "Call a host function with a dot, not a colon."],
  [/stack overflow/, "Look for a function that calls itself without end."],
];

/** Adds to a Lua error the line that it points at and, where the cause is a common one, the cure. */
export function explain(message: string, code: string, globals: object): string {
  const lineNumber = Number(LOCATION.exec(message)?.[1]);
  const lines = code.split(/\r\n?|\n/, lineNumber);
  const line = lines[lineNumber - 1]?.trim().slice(0, MAX_QUOTED_CHARS) ?? "";

  // Lua takes a lone `continue` for the start of an assignment, and complains a line later.
  const suspect = lines[lineNumber - 2]?.trim() === "continue" ? "continue" : line;

  const hint =
    (SYNTAX_ERROR.test(message) ? firstMatch(SYNTAX_HINTS, suspect) : undefined) ??
    firstMatch(MESSAGE_HINTS, message) ??
    missingNameHint(message, line, globals);

  return [message, line && `  line ${lineNumber}: ${line}`, hint && `Hint: ${hint}`]
    .filter(Boolean)
    .join("\n");
}

function firstMatch(hints: [RegExp, string][], text: string): string | undefined {
  return hints.find(([pattern]) => pattern.test(text))?.[1];
}

function missingNameHint(message: string, line: string, globals: object): string | undefined {
  const [, kind, name] = MISSING_NAME.exec(message) ?? [];

  if (name === undefined) {
    return undefined;
  }

  if (kind === "global") {
    const owner = Object.entries(globals).find(([, value]) => namesIn(value).includes(name));

    return owner ? `Write ${owner[0]}.${name}.` : listNames("Besides Lua's own, there is", globals);
  }

  const path = new RegExp(`([\\w.]+)[.:]${name}\\b`).exec(line)?.[1] ?? "";
  const table = path.split(".").reduce<unknown>((value, key) => Object(value)[key], globals);

  return listNames(`${path} has`, table);
}

function listNames(lead: string, table: unknown): string | undefined {
  const names = namesIn(table).slice(0, MAX_LISTED_NAMES);

  return names.length > 0 ? `${lead}: ${names.join(", ")}.` : undefined;
}

function namesIn(value: unknown): string[] {
  return typeof value === "object" && value !== null ? Object.keys(value) : [];
}
