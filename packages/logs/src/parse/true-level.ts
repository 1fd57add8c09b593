import { type Level, rankOf } from "../levels.js";

// Programs disagree with their operators about what matters. Each pattern here is anchored to the
// start of a message, where a stranger's text cannot stand.

const PROCESS = String.raw`(?:current |former )?(?:child|worker|process|server process|background worker|app|pid)\b[^"]{0,80}?`;
const ENDED = "(?:exit(?:ed)?|terminated|killed|died|was sent)";
const CRASH_SIGNAL = String.raw`SIG(?:SEGV|BUS|ABRT|ILL|FPE|KILL)|signal:? (?:[46789]|11)\b|Segmentation fault|core dumped`;
const UNIT = String.raw`[\w@.-]+\.service: `;

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`^(?:${patterns.join("|")})`, "i");
}

/** Crashes and exhaustion that are logged mildly, with the least level that they deserve. */
const UNDERSTATED: [Level, RegExp][] = [
  [
    "fatal",
    anyOf(
      String.raw`Script \S+ had too many unstable restarts`,
      `${UNIT}Start request repeated too quickly`,
      String.raw`(?:backend|proxy) '?\S+ has no server available`,
      String.raw`gave up: \S+ entered FATAL state`,
      String.raw`thread 'main'(?: \(\d+\))? (?:panicked|has overflowed)`,
      String.raw`memory allocation of \d+ bytes failed|SIG(?:SEGV|BUS|ABRT|ILL): `,
      String.raw`\S*(?:mysqld|mariadbd) got signal`,
      String.raw`listen (?:tcp|unix)\S* \S+ bind: |APPLICATION FAILED TO START`,
      String.raw`\S+ \(\w+\): Remounting filesystem read-only`,
      "flood stage disk watermark .{0,12} exceeded|Cluster health status changed from \\S+ to .RED",
      "(?:memory|disk) resource limit alarm set on node",
    ),
  ],
  [
    "error",
    anyOf(
      `${PROCESS}${ENDED}.{0,40}?(?:${CRASH_SIGNAL})`,
      String.raw`${PROCESS}exited with (?:exit )?code \[?[1-9]`,
      String.raw`exited: \S+ \(.*not expected\)`,
      `${UNIT}Failed with result`,
      String.raw`server reached (?:pm\.)?(?:max_children|MaxRequestWorkers)`,
      String.raw`\d+ worker_connections are not enough`,
      String.raw`Server \S+ is DOWN`,
      String.raw`Completed 5\d\d [A-Z]`,
    ),
  ],
];

/** What visitors and orderly restarts cause, with the worst level that it deserves. */
const OVERSTATED: [Level, RegExp][] = [
  [
    "info",
    anyOf(
      String.raw`(?:open|stat)\(\) ".*" failed \((?:2|20|36): .*, client: `,
      '(?:directory index of )?"[^"]*" is (?:not found|forbidden)',
      "access forbidden by rule|client (?:sent|closed|prematurely)",
      String.raw`SSL_(?:do_handshake|read)\(\) failed(?!.*upstream)`,
      "(?:FastCGI sent in stderr:|Got error) .Primary script unknown",
      "(?:File does not exist: /|script (?:'.*' )?not found or unable to stat|client denied by server|Invalid (?:URI|method) in request|Cannot serve directory|Directory index forbidden)",
      "invalid URI path|Hostname \\S+ provided via SNI|SSL_accept error from",
      String.raw`\S+ \[\S+\] \S+: (?:SSL handshake failure|Connection \w+ during SSL)`,
      "http2?: TLS handshake error from|Error while Peeking first byte|HTTP parse error, malformed",
      "Server returned error NXDOMAIN",
      String.raw`\s*java\.lang\.IllegalArgumentException: (?:Invalid character found in|Request header is too large)`,
      String.raw`[\w.]*(?:ClientAbort|AsyncRequestNotUsable)Exception\b`,
      String.raw`(?:[\w ]{0,40}(?:error="|: ))?(?:accept|close) (?:tcp|udp) \S+ use of closed network connection`,
      "Invalid HTTP_HOST header|Invalid HTTP request|Not Found: /",
      String.raw`(?:Uncaught PHP Exception )?[\w:.\\]*(?:RoutingError|UnknownHttpMethod|NotFoundHttpException|MethodNotAllowedHttpException|NoResourceFoundException|DisallowedHost)\b`,
      `${PROCESS}was sent SIG(?:TERM|HUP|INT|QUIT)`,
      String.raw`${PROCESS}exited with code \[?(?:0|130|143)\b`,
      "unsupported frontend protocol|no PostgreSQL user name specified|canceling autovacuum task",
      "Supervisor (?:is )?running as root|Server '\\w+' running without any HTTP auth",
      String.raw`\{bad_header,`,
    ),
  ],
  [
    "warning",
    anyOf(
      "limiting (?:requests|connections)|client intended to send too large",
      'user "[^"]*"(?:: password mismatch| was not found in)',
      "terminating .{0,40} due to administrator command",
      "the database system is (?:starting up|shutting down)",
      "ModSecurity: (?:Access denied|Warning)|PHP Deprecated: |closing AMQP connection",
      "(?:FastCGI sent in stderr:|Got error) .PHP message: PHP (?:Deprecated|Notice|Warning)(?!.*PHP message: (?!PHP (?:Deprecated|Notice|Warning)))",
      String.raw`open socket #\d+ left in connection|aborting$`,
      "(?:aborting with incomplete response|http: proxy error): (?:reading: )?context canceled",
      // Rails answers these with a 4xx. In a job, where they are faults, a colon follows the name.
      String.raw`Action(?:Controller|Dispatch)::[\w:]*(?:InvalidAuthenticityToken|UnknownFormat|BadRequest|InvalidType|ParameterMissing) \(|ActiveRecord::RecordNotFound \(`,
      "canceling statement due to user request|connection to client lost",
    ),
  ],
  // To Postgres, whatever ends one session is fatal.
  [
    "error",
    anyOf(
      '\\w+ authentication failed for user "|no pg_hba.conf entry',
      '(?:role|database) "[^"]*" does not exist',
      "terminating connection due to idle",
    ),
  ],
];

/** These quote strangers and command lines all day. Only trouble of their own counts. */
const GATEKEEPER = /^(?:sshd|sudo|su$|cron$)/i;
const ABOUT_A_VISITOR =
  /preauth|kex|banner|protocol|user|authenticat|password|connect|packet|MaxStartups| port \d+(?! on)\b|COMMAND=|CMD \(/i;

/** Sidekiq reports a job's exception as a warning. */
const JOB_EXCEPTION = /^[A-Z]\w*(?:::\w+)*: /;

/** Lowers the level of routine noise. */
export function withoutNoise(level: Level, message: string): Level {
  const lower = OVERSTATED.find(
    ([most, noise]) => rankOf(most) < rankOf(level) && noise.test(message),
  );

  return lower?.[0] ?? level;
}

/** The level that an operator would give a message which its program logged at `level`. */
export function trueLevelOf(level: Level, source: string, message: string): Level {
  if (GATEKEEPER.test(source) && ABOUT_A_VISITOR.test(message)) {
    return "info";
  }

  if (source === "sidekiq" && level === "warning" && JOB_EXCEPTION.test(message)) {
    return "error";
  }

  const least = UNDERSTATED.find(([, crash]) => crash.test(message))?.[0];

  return withoutNoise(least && rankOf(least) > rankOf(level) ? least : level, message);
}
