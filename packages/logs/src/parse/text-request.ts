import { levelOfHttpStatus } from "../levels.js";
import type { ParsedLine, Request } from "./line.js";

const METHOD = "(?<method>GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)";
const PATH = String.raw`(?:https?://[^/\s]+)?(?<path>/[^\s"]*)`;
const STATUS = String.raw`(?<status>[1-5]\d\d)(?![\w.]| ?[mµ]?s\b)`;
const CLIENT = String.raw`(?<client>[\da-f.:[\]]+)`;

/** Common and combined format, also after the name of a virtual host. */
const COMMON_FORMAT =
  /^(?:[^ ]+ )??([^ ]+) [^ ]+ [^ ]+ \[([^\]]{20,32})\] "(?:([A-Z]{3,10}) ([^ "\\]+)(?=[ "\\]))?[^"\\]*(?:\\.[^"\\]*)*" (\d{3}) \S+(?: "[^"]*" "[^"]*")?(.*)/;

/** Each is matched against a message, or a whole line. `rest` is where the duration may be. */
const OTHER_FORMATS = [
  // Envoy, Istio
  String.raw`^"${METHOD} ${PATH} HTTP/[\d.]+" ${STATUS} [A-Z,-]+ (?:\S+ \S+ "[^"]*" )?\d+ \d+ (?<ms>\d+) [\d-]+ "`,
  // uvicorn, Django, PHP-FPM, chi
  String.raw`^(?:${CLIENT} [^"]{0,60}|- )?"${METHOD} ${PATH}(?: HTTP/[\d.]+)?"(?: from \S+ -)? ${STATUS}(?<rest>.*)`,
  // HAProxy
  String.raw`^${CLIENT} \[\S+\] \S+ \S+ (?:-?\d+/){4}\+?(?<ms>\d+) ${STATUS}[^"]*"${METHOD} ${PATH}`,
  // uWSGI
  String.raw`^\[pid: [^\]]+\] ${CLIENT} [^/]+\] ${METHOD} ${PATH} => generated \d+ bytes in (?<ms>\d+) msecs [^(]*\(HTTP/[\d.]+ ${STATUS}`,
  // tower-http
  String.raw`^\S+ +[A-Z]+ \w+\{method=${METHOD} uri=${PATH} [^}]*\}: \S+ finished processing request latency=(?<rest>\S+ \S+) status=${STATUS}`,
  // Gin
  String.raw`^\[GIN\][^|]+\| ${STATUS} \|(?<rest>[^|]*)\| *${CLIENT} *\| *${METHOD} +"?${PATH}`,
  // IIS, with its default fields
  String.raw`^(?:\S+ ){0,3}${METHOD} ${PATH} \S+ \d+ \S+ ${CLIENT} \S+ \S+ ${STATUS} \d+ \d+ (?<ms>\d+)$`,
  // AWS's load balancers
  String.raw`^(?:\S+ ){0,3}${CLIENT}:\d+ \S+ [\d.-]+(?<rest> [\d.-]+) [\d.-]+ ${STATUS} \S+ \d+ \d+ "${METHOD} ${PATH}`,
  // morgan, Next.js, Serilog, ASP.NET, Koa, Hono
  String.raw`^(?:HTTP |Request finished HTTP/[\d.]+ |--> |${CLIENT}[ -]+)?"?${METHOD}"? "?${PATH}"?(?: HTTP/[\d.]+)?(?: responded| -+>?| =>)? ${STATUS}(?<rest>.*)`,
].map((pattern) => new RegExp(pattern));

const MS_PER_UNIT: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
};

const WITH_UNIT = /(?<![\w.])(?:(\d+)m)?(\d+(?:\.\d+)?) ?([nuµμm]?s)\b/;
const LABELLED_SECONDS = /\b(?:rt|request_time|req_time|duration)[=:] ?"?(\d+\.\d+)(?![\dmµ])/;
const BARE_SECONDS = /(?:^|[ =]|(?<= )")(\d+\.\d+)"?(?= |$)/;

const PROXY_ADDRESS = /^(?:127\.|10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.|::1$|unix:)/;
const FORWARDED_FOR = /^ "(?:[^"]*, )?([\da-f.:]{7,39})"/;

/** Reads a duration that names its unit, such as `12.5ms` or `1m3s`. */
export function readDurationMs(text: string): number | undefined {
  const [, minutes = 0, amount, unit = ""] = WITH_UNIT.exec(text) ?? [];

  return amount ? Number(minutes) * 60_000 + Number(amount) * (MS_PER_UNIT[unit] ?? 1) : undefined;
}

/** Without a unit, a fraction is seconds as in nginx, and a lone integer microseconds as in Apache. */
function durationMsIn(rest: string): number | undefined {
  if (Number(rest) > 0) {
    return rest.includes(".") ? Number(rest) * 1000 : Number(rest) / 1000;
  }

  const labelled = LABELLED_SECONDS.exec(rest)?.[1];
  const withUnit = labelled ? undefined : readDurationMs(rest);

  if (withUnit !== undefined) {
    return withUnit;
  }

  const seconds = labelled ?? BARE_SECONDS.exec(rest)?.[1];

  return seconds ? Number(seconds) * 1000 : undefined;
}

export function accessLine(request: Request, stamp: string | undefined): ParsedLine {
  const statedLevel = levelOfHttpStatus(request.status);

  return { header: "record", stamp, statedLevel, source: "", message: "", request };
}

export function parseCommonFormat(text: string): ParsedLine | undefined {
  const match = text.includes('] "') ? COMMON_FORMAT.exec(text) : null;

  if (!match) {
    return undefined;
  }

  const rest = match[6] ?? "";
  const peer = match[1] ?? "";
  const forwarded =
    rest.startsWith(' "') && PROXY_ADDRESS.test(peer) ? FORWARDED_FOR.exec(rest)?.[1] : undefined;
  const request = {
    method: match[3] ?? "",
    path: match[4] ?? "",
    status: Number(match[5]),
    client: forwarded ?? peer,
    durationMs: rest ? durationMsIn(rest) : undefined,
  };

  return accessLine(request, match[2]);
}

/** The request that a message consists of, if it does. */
export function requestInMessage(message: string): Request | undefined {
  for (const format of message.includes("/") ? OTHER_FORMATS : []) {
    const { method, path = "", status, client, ms, rest = "" } = format.exec(message)?.groups ?? {};

    if (method) {
      const durationMs = ms ? Number(ms) : durationMsIn(rest.replace(/^ \d+$|"[^"]*"/g, ""));

      return { method, path, status: Number(status), client, durationMs };
    }
  }

  return undefined;
}
