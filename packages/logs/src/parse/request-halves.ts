import type { Line, Request } from "./line.js";
import { accessLine } from "./text-request.js";
import { readTime } from "./timestamps.js";

// Rails, Phoenix and Fastify log a request's path when it comes, and its status when it ends.

const MAX_OPEN_REQUESTS = 2000;

const HALF =
  /^(?:Started [A-Z]+ "\/|Completed \d{3} [A-Z]|[A-Z]{3,7} \/\S*$|(?:Sent|Chunked) \d{3} in |incoming request$|request completed$)/;

const STARTS = [
  /Started (?<method>[A-Z]+) "(?<path>[^"]*)" for (?<client>\S+) at (?<at>.*)/,
  /\] (?<method>[A-Z]{3,7}) (?<path>\/\S*)\s*$/,
  /"method":"(?<method>[A-Z]+)","url":"(?<path>[^"]*)"(?:.*"remoteAddress":"(?<client>[^"]*))?/,
];

const ENDS = [
  /(?:Completed|Sent|Chunked) (?<status>\d{3}) .{0,40}?in (?<amount>[\d.]+)(?<unit>[mµ])s/,
  /"statusCode":(?<status>\d{3}).*"responseTime":(?<amount>[\d.]+)/,
];

/** What the halves share: the request's id, or else the process. */
const IDS = [/\[([\da-f-]{20,36})\]|request_id=(\S+)|"reqId":"?([^",]+)/, / #(\d+)\]/];

type Parts = Record<string, string | undefined>;

export function isHalfOfRequest(message: string): boolean {
  return HALF.test(message);
}

function partsOf(patterns: readonly RegExp[], text: string): Parts | undefined {
  return patterns.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
}

function idIn(text: string): string {
  return IDS.map((id) => id.exec(text)?.slice(1).join("")).join(" ");
}

function requestOf({ method = "", path = "", client }: Parts, end: Parts): Request {
  const durationMs = Number(end.amount) / (end.unit === "µ" ? 1000 : 1);

  return { method, path, client, status: Number(end.status), durationMs };
}

/** Puts together the requests that are logged in two lines. */
export class RequestHalves {
  readonly #open = new Map<string, Parts>();

  constructor(private readonly now: number) {}

  /** For the line that ends a request whose start was seen: its access line, and when it began. */
  join(line: Line, text: string): { line: Line; startedAt: number | undefined } | undefined {
    const id = idIn(text);
    const start = this.#open.get(id);
    const end = partsOf(ENDS, text);

    this.#open.delete(id);

    if (!end) {
      this.#remember(id, partsOf(STARTS, text));
    }

    if (!start || !end) {
      return undefined;
    }

    const access = accessLine(requestOf(start, end), line.stamp);

    return {
      line: { ...line, ...access, level: access.statedLevel ?? "info", kind: undefined },
      startedAt: start.at ? readTime(start.at, this.now) : undefined,
    };
  }

  /** Some requests never log an end, so the oldest give way. */
  #remember(id: string, start: Parts | undefined): void {
    if (start && this.#open.set(id, start).size > MAX_OPEN_REQUESTS) {
      this.#open.delete(this.#open.keys().next().value as string);
    }
  }
}
