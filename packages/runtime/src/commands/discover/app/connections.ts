import type { Variables } from "../../../project/input/references.js";

export type ServerKind = "postgres" | "mysql" | "redis";

/** A database or Redis, as some variables describe it. */
export interface Connection {
  kind: ServerKind;
  /** Holds the password. */
  url: URL;
  /** The variable that holds the whole URL, or the start of the names of its parts. */
  variable: string;
}

export const DEFAULT_PORTS: Record<ServerKind, number> = {
  postgres: 5432,
  mysql: 3306,
  redis: 6379,
};

const KIND_PATTERNS: Record<ServerKind, RegExp> = {
  postgres: /^(postgres|postgis|pgsql|pg$|pgvector|timescaledb)/i,
  mysql: /^(mysql|mariadb|trilogy)/i,
  redis: /^(redis|valkey)/i,
};

const NOT_LIVE = /(^|_)(TEST|TESTING|SHADOW|DEV|STAGING|EXAMPLE)(_|$)/i;

/** From a URL's scheme, a driver's name, a variable's prefix or an image. */
export function kindOf(name = ""): ServerKind | undefined {
  return (Object.keys(KIND_PATTERNS) as ServerKind[]).find((kind) =>
    KIND_PATTERNS[kind].test(name),
  );
}

function fromUrl(variable: string, value: string): Connection[] {
  const url = value.includes("://") ? URL.parse(value) : null;
  const kind = kindOf(url?.protocol);

  return url && kind ? [{ kind, url, variable }] : [];
}

/** `DB_HOST` with `DB_PORT`, `DB_USERNAME` and so on; also `PGHOST` and `REDIS_HOST`. */
function fromParts(hostVariable: string, variables: Variables): Connection[] {
  const prefix = /^(.+?)(HOST|HOSTNAME|SERVER)$/.exec(hostVariable)?.[1];

  const part = (...names: string[]): string =>
    names.map((name) => variables[prefix + name]).find((value) => value && value !== "null") ?? "";

  const port = part("PORT");
  const kind =
    kindOf(part("CONNECTION", "ENGINE", "DRIVER", "ADAPTER", "TYPE").split(".").at(-1)) ??
    kindOf(prefix?.replace(/_$/, "")) ??
    kindOf(Object.entries(DEFAULT_PORTS).find(([, usual]) => usual === Number(port))?.[0]);

  const url =
    kind && URL.parse(`${kind}://${part("HOST", "HOSTNAME", "SERVER")}${port && `:${port}`}`);

  if (!prefix || !kind || !url?.hostname || /sqlite/.test(part("CONNECTION", "ENGINE"))) {
    return [];
  }

  url.username = encodeURIComponent(part("USERNAME", "USER"));
  url.password = encodeURIComponent(part("PASSWORD", "PASS"));
  url.pathname = `/${encodeURIComponent(part("DATABASE", "NAME", "DB"))}`;

  return [{ kind, url, variable: `${prefix}*` }];
}

/** Laravel's starter `.env` names a Redis whether or not any driver uses one. */
function isUnusedRedis({ kind, variable }: Connection, variables: Variables): boolean {
  const isNamedAsDriver = Object.values(variables).includes("redis");

  return kind === "redis" && variable === "REDIS_*" && "APP_KEY" in variables && !isNamedAsDriver;
}

/** The variables that begin as a server's URL and are none. */
export function findBrokenUrls(variables: Variables): string[] {
  return Object.entries(variables)
    .filter(
      ([name, value]) =>
        !NOT_LIVE.test(name) && kindOf(/^([\w+]+):\/\//.exec(value)?.[1]) && !URL.canParse(value),
    )
    .map(([name]) => name);
}

export function findConnections(variables: Variables): Connection[] {
  const live = Object.entries(variables).filter(([name]) => !NOT_LIVE.test(name));

  return [
    ...live.flatMap(([name, value]) => fromUrl(name, value)),
    ...live.flatMap(([name]) => fromParts(name, variables)),
  ].filter((connection) => !isUnusedRedis(connection, variables));
}
