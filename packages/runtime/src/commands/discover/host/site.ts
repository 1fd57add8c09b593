import type { HostProcess } from "./processes.js";

/** One virtual host of a web server. */
export interface Site {
  server: "nginx" | "Caddy";
  /** Where it answers, as `https://shop.example.com`. */
  origin?: string;
  /** The folders that it serves. */
  roots: string[];
  /** Where it passes requests: `host:port`, or a Unix socket's path. */
  upstreams: string[];
  logs: string[];
}

export interface WebServer {
  program: string;
  /** Where its settings are when no running process says otherwise. */
  defaultFile: string;
  fileFlag: string;
  readSites(file: string, running: HostProcess | undefined): Site[];
}

export function flagOf(running: HostProcess | undefined, flag: string): string | undefined {
  const args = running?.args.flatMap((arg) => arg.split("=")) ?? [];

  return args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
}

/** Leaves out wildcards, patterns and placeholders, which no request can name. */
export function isHostName(name: string): boolean {
  return /^[a-z\d][a-z\d.-]*$/i.test(name);
}
