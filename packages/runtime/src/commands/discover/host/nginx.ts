import { dirname, resolve } from "node:path";
import { type Directive, flatten, named, readDirectives, type Syntax } from "./directives.js";
import { isLoopback } from "./listeners.js";
import { flagOf, isHostName, type Site, type WebServer } from "./site.js";

const SYNTAX: Syntax = {
  token: /#.*|(["'])((?:\\.|(?!\1)[^\\])*)\1|[{};]|(?:\$\{\w+\}|[^\s{};])+/g,
  end: ";",
  include: "include",
};

const PASSES = ["proxy_pass", "uwsgi_pass", "fastcgi_pass", "scgi_pass", "grpc_pass"];

function originOf(server: Directive[]): string | undefined {
  const listens = named(server, "listen").filter(({ args }) => !args[0]?.startsWith("unix:"));
  const secure = listens.find(({ args }) => args.includes("ssl"));
  const [address = "80"] = (secure ?? listens[0])?.args ?? [];
  const [, bound = "", port = "80"] = /^(.*?)(?:(?:^|:)(\d+))?$/.exec(address) ?? [];
  const names = named(server, "server_name").flatMap(({ args }) => args);

  const host =
    names.map((name) => name.replace(/^\./, "")).find(isHostName) ??
    (isLoopback(bound.replace("*", "")) && !bound.startsWith("127.") ? "127.0.0.1" : bound);

  return URL.parse(`${secure ? "https" : "http"}://${host}:${port}`)?.origin;
}

function upstreamsOf(server: Directive[], http: Directive[]): string[] {
  return named(flatten(server), ...PASSES).flatMap(({ args: [target = ""] }) => {
    const address = target.replace(/^\w+:\/\//, "");
    const group = named(http, "upstream").find(({ args }) => args[0] === address.split("/")[0]);
    const addresses = group
      ? named(group.children, "server").map(({ args }) => args[0])
      : [address];

    return addresses.map((one = "") => /^unix:([^:]+)/.exec(one)?.[1] ?? one.replace(/\/.*/, ""));
  });
}

/** A block writes to the logs of the nearest block around it that names any. */
function logsOf(name: string, blocks: Directive[][]): string[] {
  const nearest = blocks.map((block) => named(block, name)).find((found) => found.length > 0);

  return (nearest ?? [])
    .flatMap(({ args }) => args.slice(0, 1))
    .filter((target) => !/^(off|stderr|\/dev\/.*)$|^(syslog|memory):|\$/.test(target));
}

export const nginx: WebServer = {
  program: "nginx",
  defaultFile: "/etc/nginx/nginx.conf",
  fileFlag: "-c",

  readSites(file, running) {
    const prefix = resolve(running?.cwd ?? "/", flagOf(running, "-p") ?? dirname(file));
    const main = readDirectives(file, SYNTAX);
    const http = named(main, "http").flatMap(({ children }) => children);

    return named(http, "server").map(
      ({ children: server }): Site => ({
        server: "nginx",
        origin: originOf(server),
        roots: named(flatten(server), "root", "alias").map(({ args }) =>
          resolve(prefix, args[0] ?? ""),
        ),
        upstreams: upstreamsOf(server, http),
        logs: ["access_log", "error_log"]
          .flatMap((name) => logsOf(name, [server, http, main]))
          .map((path) => resolve(prefix, path)),
      }),
    );
  },
};
