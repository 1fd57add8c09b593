import { levelNamed } from "../levels.js";
import type { ParsedLine } from "./line.js";

/** Tomcat puts this before the message of any exception. */
export const SERVLET_PREFIX =
  /Servlet\.service\(\) for .{0,100}? threw exception \[(?=[A-Z][a-z]+ )/;

/** What is left of a header when its columns have been read. A group names a source. */
const SCRAP = new RegExp(
  `^(?:${[
    String.raw`(?:/[\w-]+)?\] +`, // the end of a bracket that held the level
    String.raw`[*#.-] +|\*\d+ `, // Redis's marks, nginx's connection
    String.raw`\(\d+\) : |<[\d.]+> `, // a process, for HAProxy and Erlang
    String.raw`AH\d+: |\(\d+\)(?=[A-Z][a-z])`, // Apache's codes
    SERVLET_PREFIX.source,
    "PM2 (?:log|error): |ERROR: ",
    String.raw`\[pool \S+\] `,
    String.raw`(?:ThreadId\(\d+\) |\w+\{[^}]*\}: ?)`, // Rust's threads and spans
    String.raw`(?:\d+ )?[\w/.-]+\.(?:go|rs|py|rb|cc?):\d+(?:\]|:|\t| >| -)\s*(?!in )`,
    String.raw`(?:([\w.]+):)?[\w<>]+:\d+ - `, // module, function and line
    String.raw`([a-z_]\w*(?:::[a-z_]\w*)+)(?::|\]) `, // the loggers of Rust, Python and Java
    String.raw`([a-z_]+(?:\.[a-z_]+)+):? (?=[A-Z][a-z])`,
    String.raw`(?:[a-z]\w*\.){2,}[A-Z]\S*(?<!:|Error|Exception) +(?:: |(?=[A-Z][a-z]))`,
  ].join("|")})`,
);
const MAX_SCRAPS = 4;

const DOTNET_HEADER = /^(?:\S+ ){0,2}?(trce|dbug|info|warn|fail|crit): ([\w.`+]+)\[\d+\](?: |$)/;
const LOGRUS_HEADER = /^(DEBU|INFO|WARN|ERRO|FATA|PANI)\[[\dT:.Z+-]+\] /;
const SIDEKIQ_HEADER = / pid=\d+ tid=\w+ /;

/** MySQL's slow log and AWS's load balancers put a word before the time. */
const LATE_STAMP = /^(?:# Time: (.+)|(?:https?|h2|wss?) (\d{4}-\S+Z) app\/)/;
const UNIT = /\S+\.service: $/;

/** Its owner chooses the prefix, but the two spaces after the label are always there. */
const POSTGRES_LABEL =
  /^(?:[^\s=@:[]*[=@:[]\S* ){0,4}?(?:\S*:)?(?:(ERROR|FATAL|PANIC|WARNING|NOTICE|LOG): {2}|(?=(?:DETAIL|HINT|STATEMENT|CONTEXT): {2}))/;

/** Terminals show these instead of a level. */
const SYMBOL = /^ {0,2}(?:([⨯✖✘❌])|(⚠)|[✓✔▲○ℹ])\uFE0F? +/u;
const BRACKETED_ERROR = /^\[(\w*Error: .*)\](?: \{)?$/;

function restated(line: ParsedLine, level: string | undefined, message: string): ParsedLine {
  return { ...line, header: "text", statedLevel: levelNamed(level ?? ""), message };
}

/** Reads the headers that are no row of columns. */
function withOddHeader(line: ParsedLine, text: string): ParsedLine | undefined {
  const { message, stamp, statedLevel } = line;
  const named = DOTNET_HEADER.exec(text) ?? LOGRUS_HEADER.exec(text);

  if (named) {
    const [{ length }, level, source = ""] = named;

    return restated({ ...line, source }, level === "fail" ? "error" : level, text.slice(length));
  }

  const late = LATE_STAMP.exec(text);

  if (late) {
    return { ...line, stamp: late[1] ?? late[2], message: text };
  }

  const symbol = SYMBOL.exec(message);

  if (symbol) {
    const [{ length }, error, warning] = symbol;
    const level = (error && "error") ?? (warning && "warning") ?? "info";

    return restated(line, level, message.slice(length).replace(BRACKETED_ERROR, "$1"));
  }

  const label = stamp && !statedLevel && message.includes(":  ") && POSTGRES_LABEL.exec(message);

  return label ? restated(line, label[1], message.slice(label[0].length)) : undefined;
}

/** Completes the reading of a text line: `text` is the whole line. */
export function withoutScraps(line: ParsedLine, text: string): ParsedLine {
  const odd = withOddHeader(line, text);

  if (odd || line.header === "none") {
    return odd ?? line;
  }

  let { message, source } = line;
  let scrap = SCRAP.exec(message);

  for (let count = 0; scrap && count < MAX_SCRAPS; count += 1) {
    message = message.slice(scrap[0].length);
    source ||= scrap[1] ?? scrap[2] ?? "";
    scrap = SCRAP.exec(message);
  }

  // A unit's name looks like a logger's, but is what systemd's message is about.
  const unit = source === "systemd" ? UNIT.exec(text.slice(0, -message.length))?.[0] : "";

  line.message = (unit ?? "") + message.replace("\t{", " {");
  line.source = text.includes(" tid=") && SIDEKIQ_HEADER.test(text) ? "sidekiq" : source;

  return line;
}
