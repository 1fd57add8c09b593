import { dirname, resolve } from "node:path";
import { type Directive, flatten, named, readDirectives, type Syntax } from "./directives.js";
import { isHostName, type Site, type WebServer } from "./site.js";

const SYNTAX: Syntax = {
  token: /#.*|(["`])((?:\\.|(?!\1)[^\\])*)\1|\n|\S+/g,
  end: "\n",
  include: "import",
};

/** Caddy serves every named host over HTTPS, unless its address says otherwise. */
function originOf(address: string): string | undefined {
  const [, scheme, host = "", port = ""] =
    /^(?:(https?):\/\/)?([^:/,]*)(:\d+)?/.exec(address) ?? [];
  const impliedScheme = host && port !== ":80" ? "https" : "http";

  return host === "" || isHostName(host)
    ? URL.parse(`${scheme ?? impliedScheme}://${host || "127.0.0.1"}${port}`)?.origin
    : undefined;
}

/** A file with one site may leave its braces out. */
function siteBlocks(top: Directive[]): Directive[] {
  const [first, ...rest] = top.filter(({ name }) => name !== "" && !name.startsWith("("));

  if (!first) {
    return [];
  }

  return first.children.length > 0 ? [first, ...rest] : [{ ...first, children: rest }];
}

export const caddy: WebServer = {
  program: "caddy",
  defaultFile: "/etc/caddy/Caddyfile",
  fileFlag: "--config",

  readSites(file, running) {
    const top = readDirectives(file, SYNTAX);
    const absolute = (path = ""): string => resolve(running?.cwd ?? dirname(file), path);

    return siteBlocks(top).map(({ name, args, children }): Site => {
      const snippets = named(flatten(children), "import").map(({ args }) => `(${args[0]})`);
      const all = flatten([...children, ...named(top, ...snippets)]);

      return {
        server: "Caddy",
        origin: [name, ...args].map(originOf).find(Boolean),
        roots: named(all, "root").map(({ args }) => absolute(args.at(-1))),
        upstreams: named(all, "reverse_proxy", "php_fastcgi", "to")
          .flatMap(({ args }) => args)
          .filter((arg) => !/^[/@*]/.test(arg))
          .map((arg) => arg.replace(/^(\w+:\/\/|unix\/)/, "")),
        logs: named(all, "output")
          .filter(({ args }) => args[0] === "file")
          .map(({ args }) => absolute(args[1])),
      };
    });
  },
};
