import { levelNamed } from "../levels.js";
import type { ParsedLine } from "./line.js";

/** What is left of a header when its columns have been read. Group 1 names a source. */
const SCRAP = new RegExp(
  `^(?:${[
    String.raw`(?:/[\w-]+)?\] +`, // the end of a bracket that held the level
    String.raw`[*#.-] +|\*\d+ `, // Redis's marks, nginx's connection
    String.raw`\(\d+\) : `, // HAProxy's pid
    "PM2 (?:log|error): ",
    String.raw`\[pool \S+\] `,
    String.raw`(?:ThreadId\(\d+\) |\w+\{[^}]*\}: ?)`, // Rust's threads and spans
    String.raw`[\w/.-]+\.(?:go|rs|py|rb|cc?):\d+(?:\]|:|\t| >| -)\s*(?!in )`,
    String.raw`(?:([\w.]+):)?[\w<>]+:\d+ - `,
    String.raw`([a-z_]\w*(?:::[a-z_]\w*)+)(?::|\]) `,
    String.raw`([a-z_]+(?:\.[a-z_]+)+):? (?=[A-Z][a-z])`,
  ].join("|")})`,
);
const MAX_SCRAPS = 4;

/** Terminals show these instead of a level. */
const SYMBOL = /^ {0,2}(?:([⨯✖✘❌])|(⚠)|[✓✔▲○ℹ])\uFE0F? +/u;
const DOTNET_HEADER = /^(?:\S+ ){0,2}?(trce|dbug|info|warn|fail|crit): ([\w.`+]+)\[\d+\](?: |$)/;
const LOGRUS_HEADER = /^(DEBU|INFO|WARN|ERRO|FATA|PANI)\[[\dT:.Z+-]+\] /;
const SLOW_QUERY_TIME = "# Time: ";
const UNIT = /\S+\.service: $/;
const SIDEKIQ_HEADER = / pid=\d+ tid=\w+ /;

/** Completes the reading of a text line: `text` is the whole line. */
export function withoutScraps(line: ParsedLine, text: string): ParsedLine {
  const dotnet = DOTNET_HEADER.exec(text);

  if (dotnet) {
    const [header, level = "", source = ""] = dotnet;
    const statedLevel = level === "fail" ? "error" : levelNamed(level);

    return { ...line, header: "text", statedLevel, source, message: text.slice(header.length) };
  }

  const logrus = LOGRUS_HEADER.exec(text);

  if (logrus) {
    const [{ length }, level = ""] = logrus;

    return { ...line, header: "text", statedLevel: levelNamed(level), message: text.slice(length) };
  }

  if (text.startsWith(SLOW_QUERY_TIME)) {
    return { ...line, stamp: text.slice(SLOW_QUERY_TIME.length), message: text };
  }

  const symbol = SYMBOL.exec(line.message);

  if (symbol) {
    const [{ length }, error, warning] = symbol;
    const statedLevel = levelNamed((error && "error") ?? (warning && "warning") ?? "info");
    const message = line.message.slice(length).replace(/^\[(\w*Error: .*)\](?: \{)?$/, "$1");

    return { ...line, header: "text", statedLevel, message };
  }

  let { message, source } = line;

  for (let count = 0; line.header === "text" && count < MAX_SCRAPS; count += 1) {
    const scrap = SCRAP.exec(message);

    if (!scrap) {
      break;
    }

    message = message.slice(scrap[0].length);
    source ||= scrap[1] ?? scrap[2] ?? "";
  }

  // A unit's name looks like a logger's, but is what systemd's message is about.
  const unit = source === "systemd" ? UNIT.exec(text.slice(0, -message.length))?.[0] : "";

  line.message = (unit ?? "") + message.replace("\t{", " {");
  line.source = text.includes(" tid=") && SIDEKIQ_HEADER.test(text) ? "sidekiq" : source;

  return line;
}
