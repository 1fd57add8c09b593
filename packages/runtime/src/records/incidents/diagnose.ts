import type { Cause } from "@watch/checks";
import type { Sighting } from "../findings/finding.js";

/** What a finding says of its cause, read with no model. */
export interface Diagnosis {
  cause?: Cause;
  /** Findings with the same topic are about the same thing, whoever saw it. */
  topic?: string;
  title: string;
}

type Evidence = Pick<Sighting, "title" | "detail" | "facts" | "severity" | "source">;

interface Signature {
  cause: Cause;
  topic: string;
  /** All of them must match. */
  patterns: RegExp[];
  title(text: string): string;
}

const UNREACHABLE =
  /ECONNREFUSED|connection refused|(could not|can't|cannot|unable to) (connect|reach)|connection (failed|is closed)|database system is (shutting down|starting up|in recovery)|terminating connection due to administrator|server (has gone away|closed the connection)|unreachable|cannot be reached|is (down|stopped)/i;

/** The server answered, so it is not down. */
const NOT_TURNED_AWAY = /^(?![\s\S]*(authentication failed|access denied|pg_hba|does not exist))/i;

const PROXY_REFUSED =
  /connect\(\) (to \S+ )?failed.{0,80}upstream|no live upstreams|has no server available|AH00957|failed to make connection to backend/i;

const MISSING_SCHEMA =
  /(column|relation|table) \S+( of relation \S+)? does(n't| not) exist|no such (column|table): \S+|unknown column \S+|PendingMigrationError/i;

const DEPENDENCIES = {
  "The PostgreSQL database":
    /postgres|psycopg|\bPG::|pgsql|:5432\b|database system|connection to server|administrator command/i,
  "The MySQL database": /mysql|mariadb|:3306\b|\[2002\]/i,
  "The MongoDB database": /mongo|:27017\b/i,
  Redis: /redis|:6379\b/i,
  RabbitMQ: /rabbitmq|amqp|:5672\b/i,
  Elasticsearch: /elasticsearch|:9200\b/i,
  "The database": /database|\bdb\b/i,
};

function describeUpstream(text: string): string {
  const address = /upstream: "\w+:\/\/(unix:[^:"]+|[^/"]+)/.exec(text)?.[1];

  return `The application server is down: the proxy cannot reach its upstream${address ? ` ${address}` : ""}`;
}

/** Errors that name their own cause. The first that fits is taken. */
const SIGNATURES: readonly Signature[] = [
  {
    cause: "resource_exhausted",
    topic: "disk",
    patterns: [/no space left on device|ENOSPC|disk (is )?full|disk quota exceeded/i],
    title: () => "A disk is full: no space is left",
  },
  {
    cause: "resource_exhausted",
    topic: "connections",
    patterns: [
      /too many (clients|connections)|remaining connection slots|SQL.* has no connections left/i,
    ],
    title: () => "The database has no connections left",
  },
  {
    cause: "resource_exhausted",
    topic: "memory",
    patterns: [/out of memory|OutOfMemoryError|cannot allocate memory/i],
    title: () => "A process ran out of memory",
  },
  { cause: "process_down", topic: "upstream", patterns: [PROXY_REFUSED], title: describeUpstream },
  ...Object.entries(DEPENDENCIES).map(
    ([name, pattern]): Signature => ({
      cause: "dependency_down",
      topic: name,
      patterns: [UNREACHABLE, pattern, NOT_TURNED_AWAY],
      title: () => `${name} is unreachable`,
    }),
  ),
  {
    cause: "exception",
    topic: "migration",
    patterns: [MISSING_SCHEMA],
    title: (text) => `A migration seems to be missing: ${MISSING_SCHEMA.exec(text)?.[0]}`,
  },
];

const PENDING_MIGRATION =
  /migrations?\b.*\b(pending|unapplied|not (yet )?(been )?(applied|run))|(pending|unapplied) migration/i;

/** What a framework logs ahead of any exception, perhaps under a logger's name. The exception follows a bar. */
const WRAPPER =
  /^([\w.-]+: )?(Internal Server Error|Exception (on|in)|(Unhandled|Uncaught) (exception|error)|Traceback|#PID\S+ running)[^|]* \| /i;

const BARE_FAILURE = /^(Internal Server Error|Bad Gateway|Service Unavailable): \S*$/;

/** For a finding of a Lua probe or a model, which states no cause. The first that fits is taken. */
const WORDINGS: readonly [Cause, RegExp, topic?: string][] = [
  ["separate", /certificate|\b(TLS|SSL) cert/i, "certificate"],
  ["separate", /will (be full|run out|fill)|full (in|within) /i, "forecast"],
  ["separate", /\bbackups?\b/i, "backup"],
  ["exception", /\w(Error|Exception)\b|traceback|\bpanic\b/i],
  ["failing_requests", /\b50[0-4]s?\b|5xx|internal server error|bad gateway|https?:\S+ is down/i],
  ["separate", /\bprices?\b|\bpricing\b|competitor|has changed/i, "change"],
  ["security", /failed logins|brute.force|password guessing/i],
  ["resource_exhausted", /\b(disk|memory)\b.*\d+ ?%/i],
  ["slowness", /\bslow|latency/i],
];

/** Causes that a check may state of a log entry without having read what it says. */
const VAGUE_CAUSES = new Set([
  undefined,
  "exception",
  "process_down",
  "dependency_down",
  "resource_exhausted",
]);

/** What an entry says, less its frames and their source code, which are indented. */
export function messageLinesOf(trace: string): string[] {
  const lines = trace.trim().split("\n");

  return lines.filter(
    (line) =>
      (/^\S/.test(line) && !/^#\d/.test(line)) || /^\s+(code|\[cause\]|Is the server)/.test(line),
  );
}

/** A request's path is a stranger's text. */
function messagesOf({ title, detail, facts }: Evidence): string {
  return [title, ...messageLinesOf(facts ? (facts.trace ?? "") : detail)]
    .join("\n")
    .replace(
      /(request|referrer): "[^"\n]*"|(\b(GET|POST|PUT|PATCH|DELETE|HEAD)|Error:) \/\S*/g,
      "",
    );
}

function read(finding: Evidence): Diagnosis {
  const { title, facts, severity, source } = finding;

  if (PENDING_MIGRATION.test(title)) {
    return {
      cause: facts?.cause === "separate" ? "separate" : "exception",
      topic: "migration",
      title,
    };
  }

  const text = VAGUE_CAUSES.has(facts?.cause) ? messagesOf(finding) : "";
  const signature = SIGNATURES.find(({ patterns }) =>
    patterns.every((pattern) => pattern.test(text)),
  );

  // A log's wording is replaced. A title that a check, the owner or a model chose is kept.
  if (signature) {
    const isLogged = facts?.kind === "event";
    const cause = (isLogged ? undefined : facts?.cause) ?? signature.cause;

    return { cause, topic: signature.topic, title: isLogged ? signature.title(text) : title };
  }

  if (facts?.cause === "exception") {
    // That a request failed, with no exception, says no more than the access log.
    return {
      cause: BARE_FAILURE.test(title) ? "failing_requests" : "exception",
      title: title.replace(WRAPPER, ""),
    };
  }

  if (facts?.cause) {
    return { cause: facts.cause, title };
  }

  const [cause, , topic] = WORDINGS.find(([, pattern]) => pattern.test(title)) ?? [];
  const isRemark = source === "model" && severity === "minor";

  return { cause: cause ?? (isRemark ? "separate" : undefined), topic, title };
}

/** Grouping asks again and again, and a look may bring a hundred findings with traces. */
const diagnoses = new WeakMap<Evidence, Diagnosis>();

export function diagnose(finding: Evidence): Diagnosis {
  const diagnosis = diagnoses.get(finding) ?? read(finding);

  diagnoses.set(finding, diagnosis);

  return diagnosis;
}

/** Whether `other` reports the same outage as `lead` in other words, perhaps vaguer ones. */
export function restates(other: Diagnosis, lead: Diagnosis): boolean {
  const isVaguer =
    other.topic === "The database" && / database$|^connections$/.test(lead.topic ?? "");

  return isOutage(lead) && other.topic !== undefined && (other.topic === lead.topic || isVaguer);
}

export function isFailedRequest({ facts }: Pick<Sighting, "facts">): boolean {
  return facts?.kind === "event" && facts.cause === "failing_requests";
}

export function isSiteDown({ facts }: Pick<Sighting, "facts">): boolean {
  return /^url:.*:up$/.test(facts?.series ?? "");
}

/** Something that the application needs is gone. No line of its code is to blame for that. */
export function isOutage({ cause }: Pick<Diagnosis, "cause">): boolean {
  return cause === "resource_exhausted" || cause === "dependency_down" || cause === "process_down";
}

/** The site, or something that it needs, is down. */
export function isMajorOutage(finding: Evidence): boolean {
  return finding.severity === "major" && (isOutage(diagnose(finding)) || isSiteDown(finding));
}
