import { STATUS_CODES } from "node:http";
import { levelOfHttpStatus } from "../levels.js";
import type { ParsedLine } from "./line.js";

const REQUEST = /^\S+ \S+ \S+ (?:\S+ )?\[([^\]]{20,32})\] "([A-Z]*)[^"]*" (\d{3}) /;

/** A line of a web server's access log. Its status is its level. */
export function parseAccessLine(text: string): ParsedLine | undefined {
  const request = REQUEST.exec(text);

  if (!request) {
    return undefined;
  }

  const status = Number(request[3]);

  return {
    header: "record",
    stamp: request[1],
    statedLevel: levelOfHttpStatus(status),
    source: "",
    message: `${request[2]} request: ${STATUS_CODES[status] ?? "other status"}`,
  };
}
