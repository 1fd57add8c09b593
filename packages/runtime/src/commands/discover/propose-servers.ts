import type { Obstacle, Proposal } from "../../contracts/discovery.js";
import type { Variables } from "../../project/input/references.js";
import type { ComposeService } from "./app/compose.js";
import {
  type Connection,
  DEFAULT_PORTS,
  findBrokenUrls,
  findConnections,
  kindOf,
} from "./app/connections.js";
import { isLoopback } from "./host/listeners.js";
import { attempt } from "./host/reading.js";
import type { Survey } from "./survey.js";

type Lead = Proposal | Obstacle;

const TITLES = { postgres: "PostgreSQL", mysql: "MySQL", redis: "Redis" };

const MONITORING_ACCOUNTS = {
  postgres: "CREATE ROLE watch LOGIN PASSWORD '…' IN ROLE pg_monitor;",
  mysql: "CREATE USER watch IDENTIFIED BY '…'; GRANT PROCESS, REPLICATION CLIENT ON *.* TO watch;",
  redis: "ACL SETUSER watch on >… ~* +@read +ping +info +select",
};

function decoded(part: string): string {
  return attempt(() => decodeURIComponent(part)) ?? part;
}

/** The same for two URLs of one database, whoever logs in. A Redis is checked whole. */
export function identityOf(url: URL): string {
  const kind = kindOf(url.protocol);
  const host = isLoopback(url.hostname) ? "localhost" : url.hostname;
  const database = kind === "redis" ? "" : url.pathname.slice(1);

  return [kind, host, url.port || (kind && DEFAULT_PORTS[kind]), database].join(" ");
}

/** The official images describe their first database and user in variables of their own. */
function ownConnections({ name, image, env }: ComposeService): Connection[] {
  const prefix = kindOf(image)?.toUpperCase();
  const own: Variables = Object.fromEntries(
    Object.entries(env).map(([key, value]) => [key.replace(/^MARIADB_/, "MYSQL_"), value]),
  );
  const defaults = {
    POSTGRES_USER: "postgres",
    MYSQL_USER: "root",
    MYSQL_PASSWORD: own.MYSQL_ROOT_PASSWORD ?? "",
  };

  return prefix ? findConnections({ ...defaults, ...own, [`${prefix}_HOST`]: name }) : [];
}

/** A service's name resolves only inside its network. Null when it publishes no port. */
function seenFromHost({ kind, url }: Connection, services: ComposeService[]): URL | null {
  const service = services.find(({ name, container }) => [name, container].includes(url.hostname));

  if (!service) {
    return url;
  }

  const port = service.ports.get(Number(url.port) || DEFAULT_PORTS[kind]);

  return port ? Object.assign(new URL(url), { host: `127.0.0.1:${port}` }) : null;
}

/** The URL for the settings, or undefined when that cannot be written without its password. */
function withReferences(url: URL, known: Variables): string | undefined {
  const names = Object.keys(known);
  const whole = names.find((name) => URL.parse(known[name] ?? "")?.href === url.href);

  if (whole) {
    return `\${${whole}}`;
  }

  const password = names.find(
    (name) => /PASS|SECRET|AUTH/i.test(name) && known[name] === decoded(url.password),
  );

  if ((url.password && !password) || /pass|secret|token/i.test(url.search)) {
    return undefined;
  }

  const login = url.username + (url.password && `:\${${password}}`);

  return `${url.protocol}//${login && `${login}@`}${url.host}${url.pathname.replace(/^\/$/, "")}${url.search}`;
}

function nameFor({ kind, url, variable }: Connection): string {
  const words =
    kind === "redis" ? variable.replace(/_?(UR[LI]|DSN|\*)$/, "") : decoded(url.pathname.slice(1));

  return /^[a-z]\w*/.exec(words.toLowerCase().replace(/\W/g, "_"))?.[0] ?? kind;
}

function leadFor(connection: Connection, source: string, { services, known }: Survey): Lead {
  const { kind, variable } = connection;
  const url = seenFromHost(connection, services);
  const value = url && withReferences(url, known);
  const subject = `The ${TITLES[kind]} of ${variable} in ${source}`;

  if (!url) {
    const port = DEFAULT_PORTS[kind];

    return {
      problem: `${subject} publishes no port, so only its container is watched.`,
      remedy: `Add \`ports: ["127.0.0.1:${port}:${port}"]\` to the service ${connection.url.hostname}.`,
    };
  }

  if (!value) {
    return {
      problem: `${subject} has a password that Watch's own .env does not hold.`,
      remedy:
        `Put a URL for ${url.host} in .env as WATCH_${kind.toUpperCase()}_URL, and discover again. ` +
        `This makes an account for monitoring: \`${MONITORING_ACCOUNTS[kind]}\``,
    };
  }

  return {
    setting: kind === "redis" ? "redis" : "databases",
    name: nameFor(connection),
    value,
    why: `${TITLES[kind]}, from ${variable} in ${source}`,
  };
}

/** One lead for each database and Redis that is not among the URLs that are watched already. */
export function proposeServers(survey: Survey, watchedUrls: string[]): Lead[] {
  const watched = watchedUrls.flatMap((text) => URL.parse(text) ?? []).map(identityOf);
  const leads = new Map<string, Lead>();

  const named = survey.environments.flatMap(({ source, variables }) =>
    findConnections(variables).map((connection) => ({ connection, source })),
  );

  const unnamed = survey.services
    .filter(({ name }) => !named.some(({ connection }) => connection.url.hostname === name))
    .flatMap(ownConnections)
    .map((connection) => ({ connection, source: "the compose file" }));

  for (const { connection, source } of [...named, ...unnamed]) {
    const identity = identityOf(seenFromHost(connection, survey.services) ?? connection.url);
    const earlier = leads.get(identity);
    const lead = leadFor(connection, source, survey);

    // A way to log in beats a remedy.
    if (!watched.includes(identity) && (!earlier || ("problem" in earlier && "value" in lead))) {
      leads.set(identity, lead);
    }
  }

  const broken = survey.environments.flatMap(({ source, variables }) =>
    findBrokenUrls(variables).map((name) => ({
      problem: `${name} in ${source} is not a valid URL, so its server is left out.`,
      remedy: "In a password, write # as %23, / as %2F and ? as %3F.",
    })),
  );

  const mayKnowDatabase =
    named.some(({ connection }) => connection.kind !== "redis") ||
    unnamed.length + watchedUrls.length > 0;

  const unknown = (mayKnowDatabase ? [] : survey.environments)
    .filter(({ variables }) => variables.DB_HOST && !variables.DB_CONNECTION)
    .map(({ source }) => ({
      problem: `DB_HOST in ${source} does not say what kind of database it is, so that is left out.`,
      remedy: "Put its URL in .env as WATCH_DATABASE_URL, and discover again.",
    }));

  return [...leads.values(), ...broken, ...unknown];
}
