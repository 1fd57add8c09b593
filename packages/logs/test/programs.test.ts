import { describe, expect, test } from "vitest";
import { followLog, groupsOf, times } from "./support.js";

const AT = "2027-03-10 08:15:30";
const ISO = "2027-03-10T08:15:30.000Z";
const SYSLOG = "Mar 10 08:15:30 web";
const NGINX = "2027/03/10 08:15:30";
const CLIENT = 'client: 203.0.113.4, server: shop, request: "GET /x HTTP/1.1"';

async function troubleIn(text) {
  const groups = await groupsOf(`${text}\n`, { level: "error" });

  return groups.map(({ level, template }) => `${level}: ${template}`);
}

describe("faults are found, and titled by their message", () => {
  // biome-ignore format: one program to a row
  test.each([
    ["MongoDB", `{"t":{"$date":"${ISO}"},"s":"E","c":"STORAGE","id":22435,"ctx":"conn7","msg":"Checkpoint failed","attr":{"error":{"code":28,"errmsg":"disk full"}}}`, "error: Checkpoint failed: disk full"],
    ["Serilog, compact", `{"@t":"${ISO}","@mt":"Order {Id} was lost","@l":"Fatal","@x":"System.IO.IOException: gone\\n   at Shop.Save()"}`, "fatal: Order {Id} was lost: System.IO.IOException: gone"],
    ["Serilog, JSON", `{"Timestamp":"${ISO}","Level":"Error","MessageTemplate":"Cart was lost","Properties":{"Id":7}}`, "error: Cart was lost"],
    ["Serilog, console", "[08:15:30 ERR] Cart was lost\nSystem.TimeoutException: too slow\n   at Shop.Save() in /src/Shop.cs:line 7", "error: Cart was lost | System.TimeoutException: too slow"],
    ["Serilog, file", `${AT}.000 +00:00 [FTL] Host ended`, "fatal: Host ended"],
    [".NET", "fail: Shop.Mail[3]\n      Sending broke\n      System.IO.IOException: closed\n         at Shop.Mail.Send()", "error: Mail: Sending broke | System.IO.IOException: closed"],
    [".NET, JSON", '{"EventId":1,"LogLevel":"Error","Category":"Shop","Message":"Sending broke"}', "error: Sending broke"],
    ["Loguru", `{"text":"x","record":{"level":{"name":"CRITICAL","no":50},"message":"no broker","time":{"repr":"${AT}+00:00"}}}`, "fatal: no broker"],
    ["Loguru, text", `${AT}.000 | ERROR    | shop.jobs:run:41 - no broker`, "error: shop.jobs: no broker"],
    ["tracing, JSON", `{"timestamp":"${ISO}","level":"ERROR","fields":{"message":"pool is empty"},"target":"shop::db"}`, "error: pool is empty"],
    ["tracing", `${ISO} ERROR request{id=7}: shop::db: pool is empty`, "error: shop::db: pool is empty"],
    ["env_logger", "[2027-03-10T08:15:30Z ERROR shop::db] pool is empty", "error: shop::db: pool is empty"],
    ["a Rust panic", `${ISO}  INFO shop: up\nthread 'main' panicked at src/main.rs:7:5:\nindex out of bounds\nnote: run with \`RUST_BACKTRACE=1\``, "fatal: thread 'main' panicked at <*> | index out of bounds"],
    ["a Go panic", `${NGINX} listening\npanic: assignment to entry in nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/srv/main.go:7 +0x1d\nexit status 2`, "fatal: assignment to entry in nil map"],
    ["zap, console", `${ISO}\tERROR\tshop/cart.go:41\tcart was lost\t{"id": 7}`, "error: cart was lost"],
    ["slog, above error", `time=${ISO} level=ERROR+4 msg="no store"`, "fatal: no store"],
    ["logrus", 'ERRO[0012] cart was lost', "error: cart was lost"],
    ["OpenTelemetry", '{"SeverityText":"ERROR","Body":"cart was lost"}', "error: cart was lost"],
    ["ECS", `{"@timestamp":"${ISO}","log.level":"error","message":"cart was lost","error":{"type":"IOError","message":"closed"}}`, "error: cart was lost: IOError: closed"],
    ["a record with no message", '{"level":"error","queue":"mail","state":"stuck"}', "error: queue=mail state=stuck"],
    ["Traefik", `${ISO} ERR github.com/traefik/traefik/v3/pkg/acme/provider.go:396 > Unable to obtain certificate`, "error: Unable to obtain certificate"],
    ["HAProxy, a server", "[WARNING]  (1) : Server shop/web is DOWN, reason: refused", "error: Server shop/web is DOWN, reason: refused"],
    ["HAProxy, a backend", `${SYSLOG} haproxy[7]: backend shop has no server available!`, "fatal: haproxy: backend shop has no server available!"],
    ["MySQL", `${ISO} 0 [ERROR] [MY-012592] [InnoDB] Cannot write`, "error: InnoDB: Cannot write"],
    ["a Postgres backend", `${AT} UTC [7] LOG:  server process (PID 9) was terminated by signal 9: Killed`, "error: server process (PID <*>) was terminated by signal <*>: Killed"],
    ["a Postgres session", `${AT} UTC [7] FATAL:  role "shop" does not exist`, 'error: role "shop" does not exist'],
    ["Postgres on RDS", `${AT} UTC:10.0.0.1(55):shop@shop:[7]:ERROR:  deadlock detected`, "error: deadlock detected"],
    ["Postgres for pgBadger", `${AT} UTC [7]: [3-1] user=a,db=b ERROR:  no row\n${AT} UTC [7]: [4-1] user=a,db=b STATEMENT:  select error from a`, "error: no row"],
    ["Tomcat", "10-Mar-2027 08:15:30.000 SEVERE [main] org.apache.catalina.Context.start Listeners failed", "error: Listeners failed"],
    ["a Go handler's panic", `${NGINX} http: panic serving 10.0.0.1:5: no map\ngoroutine 7 [running]:\npanic({0x1, 0x2})\n\t/usr/local/go/src/runtime/panic.go:1 +0x1\nmain.pay(0x3)\n\t/srv/main.go:7 +0x1d`, "fatal: http: panic serving <*>: no map"],
    ["Redis", "7:M 10 Mar 2027 08:15:30.000 # Can't fork: Cannot allocate memory", "error: Can't fork: Cannot allocate memory"],
    ["an nginx worker", `${NGINX} [notice] 1#1: worker process 9 exited on signal 11 (core dumped)`, "error: worker process <*> exited on signal <*> (core dumped)"],
    ["nginx", `${NGINX} [error] 7#7: *9 no live upstreams, ${CLIENT}`, "error: no live upstreams"],
    ["an Apache child", "[Wed Mar 10 08:15:30.000000 2027] [core:notice] [pid 7] AH00052: child pid 9 exit signal Segmentation fault (11)", "error: child pid <*> exit signal Segmentation fault (<*>)"],
    ["systemd", `${SYSLOG} systemd[1]: shop.service: Failed with result 'oom-kill'.`, "error: systemd: shop.service: Failed with result 'oom-kill'."],
    ["supervisord", `${AT},000 INFO gave up: web entered FATAL state, too many start retries`, "fatal: gave up: web entered FATAL state, too many start retries"],
    ["sshd's own trouble", `${SYSLOG} sshd[7]: fatal: Cannot bind any address.`, "fatal: sshd: Cannot bind any address."],
    ["Sidekiq", `${ISO} pid=7 tid=a1 WARN: Net::OpenTimeout: too slow\n${ISO} pid=7 tid=a1 WARN: /srv/job.rb:2:in 'perform'`, "error: sidekiq: Net::OpenTimeout: too slow"],
    ["a Ruby crash", `${AT} INFO up\napp.rb:3:in 'pay': no card (RuntimeError)\n\tfrom app.rb:9:in '<main>'`, "error: <*>:in 'pay': no card (RuntimeError)"],
    ["a Ruby record", `E, [${ISO} #7] ERROR -- : NoMethodError (undefined method 'sum' for #<Cart id: 1, note: "a gift">)`, "error: NoMethodError (undefined method 'sum' for #<Cart>)"],
    ["two Ruby records", `${AT} ERROR Job #<Order id: 5, tags: {:a=>"<b>"}> failed: card declined for #<User id: 3>`, "error: Job #<Order> failed: card declined for #<User>"],
    ["a failure to handle something", `${AT} Error handling message from queue orders`, "error: Error handling message from queue orders"],
    ["a failure to log in", `${AT} Error logging in to registry`, "error: Error logging in to registry"],
    ["a port that is taken", "2027/03/10 08:15:30 listen tcp :8080: bind: address already in use", "fatal: listen tcp :<*>: bind: address already in use"],
    ["a disk turned read-only", `${SYSLOG} kernel: EXT4-fs (sda1): Remounting filesystem read-only`, "fatal: kernel: <*> (<*>): Remounting filesystem read-only"],
    ["RabbitMQ's alarm", `${AT} [warning] <0.300.0> disk resource limit alarm set on node rabbit@mq.`, "fatal: disk resource limit alarm set on node <*>"],
    ["Phoenix", "08:15:30.123 [error] #PID<0.6.0> running Shop.Endpoint terminated\nServer: shop.test:80 (http)\nRequest: GET /cart\n** (exit) an exception was raised:\n    ** (KeyError) key :total not found", "error: #PID<<*>> running Shop.Endpoint terminated | ** (KeyError) key :total not found"],
    ["Spring's failure to start", `${ISO} ERROR 1 --- [main] o.s.b.d.Reporter   : \n\n*****\nAPPLICATION FAILED TO START\n*****\n\nDescription:\n\nPort 8080 was in use.`, "fatal: Reporter: APPLICATION FAILED TO START | Port <*> was in use."],
    ["Tomcat in JSON", '{"level":"ERROR","logger_name":"a.[/].[web]","message":"Servlet.service() for servlet [web] in context with path [] threw exception [Request processing failed: a.CartException: empty] with root cause"}', "error: Request processing failed: a.CartException: empty"],
    ["PHP's error after a notice", `${AT} [error] Got error 'PHP message: PHP Notice: a; PHP message: payment failed'`, "error: Got error 'PHP message: PHP Notice: a; PHP message: payment failed'"],
    ["a request that failed", `${AT} INFO up\nRequest: GET /cart failed with error`, "error: Request: GET <*> failed with error"],
    ["Next.js", " ✓ Ready in 9ms\n ⨯ RangeError: too deep\n    at a (/srv/a.js:1:2)", "error: RangeError: too deep"],
    ["an indented crash", `${AT} INFO up\n  SyntaxError: bad token`, "error: SyntaxError: bad token"],
    ["a crash after a warning", "(node:7) Warning: old API\nTypeError: no cart\n    at a (/srv/a.js:1:2)", "error: TypeError: no cart"],
    ["a JVM crash", `${AT} INFO up\nException in thread "main" java.lang.OutOfMemoryError: heap\n\tat a.B.c(B.java:1)`, 'error: Exception in thread "main" java.lang.OutOfMemoryError: heap'],
    ["MongoDB's detail", '{"s":"F","msg":"Writing fatal message","attr":{"message":"Got signal: 6"}}', "fatal: Writing fatal message: Got signal: <*>"],
    ["MongoDB, as text", `${ISO} E STORAGE  [conn7] Checkpoint failed`, "error: Checkpoint failed"],
    ["a MySQL crash", "08:15:30 UTC - mysqld got signal 11 ;", "fatal: mysqld got signal <*> ;"],
    ["Envoy", `[${AT}.000][1][critical][main] [source/server.cc:7] no listener`, "fatal: no listener"],
    ["zerolog", `${ISO} ERR No certificate error="rate limited" providerName=le`, "error: No certificate: rate limited"],
    ["zerolog, with no message", `${ISO} ERR error="the service \\"web\\" does not exist" routerName=shop`, 'error: the service "web" does not exist'],
    ["logfmt with quotes", 'level=error msg="service \\"web\\" has no port"', 'error: service "web" has no port'],
    ["Rust without memory", "memory allocation of 4096 bytes failed", "fatal: memory allocation of <*> failed"],
    ["Spring Boot", `${ISO} ERROR 1 --- [exec-1] o.a.c.c.C.[.[.[/].[web]    : Servlet.service() for servlet [web] in context with path [] threw exception [Request processing failed: a.b.CartException: empty] with root cause\n\na.b.CartException: empty`, "error: Request processing failed: a.b.CartException: empty"],
    ["a Sidekiq job's missing row", `${ISO} pid=7 tid=a1 WARN: ActiveRecord::RecordNotFound: no Cart`, "error: sidekiq: ActiveRecord::RecordNotFound: no Cart"],
    ["klog", "E0310 08:15:30.000000       1 reflector.go:138] Failed to watch pods", "error: Failed to watch pods"],
    ["pm2's prefix", "0|shop  | TypeError: no cart\n0|shop  |     at a (/srv/a.js:1:2)", "error: TypeError: no cart"],
  ])("%s", async (_program, text, trouble) => {
    expect(await troubleIn(text)).toEqual([trouble]);
  });
});

test.each([
  `${SYSLOG} sshd[7]: Invalid user fatal from 203.0.113.4 port 7`,
  `${SYSLOG} sshd-session[7]: error: kex_exchange_identification: read: Connection reset by peer`,
  `${SYSLOG} sudo:  bob : TTY=pts/1 ; USER=root ; COMMAND=/bin/grep segfault /var/log/kern.log`,
  `${NGINX} [error] 7#7: *9 open() "/srv/.env" failed (2: No such file or directory), ${CLIENT}`,
  `${NGINX} [crit] 7#7: *9 SSL_do_handshake() failed (SSL: bad key share) while SSL handshaking, ${CLIENT}`,
  `${NGINX} http: TLS handshake error from 203.0.113.4:7: EOF`,
  `${AT} ERROR django.security.DisallowedHost Invalid HTTP_HOST header: '203.0.113.4'.`,
  `F, [${ISO} #7] FATAL -- :   \nActionController::RoutingError (No route matches [GET] "/.env"):`,
  `[${AT} +0000] [1] [ERROR] Worker (pid:9) was sent SIGHUP!`,
  `${AT} UTC [7] FATAL:  terminating connection due to administrator command`,
  `${AT} UTC [7] LOG:  server process (PID 9) was terminated by signal 15`,
  "[ALERT]    (1) : Current worker (9) exited with code 143 (Terminated)",
  `${ISO} ERR Error while starting server error="accept tcp [::]:443: use of closed network connection"`,
  `${NGINX} [alert] 7#7: *9 open socket #12 left in connection 5\n${NGINX} [alert] 7#7: aborting`,
  "[Wed Mar 10 08:15:30.000000 2027] [core:error] [pid 7] [client 203.0.113.4:7] AH10244: invalid URI path (/cgi-bin/.%2e/sh)",
  `${ISO}  INFO Error parsing HTTP request header\n\njava.lang.IllegalArgumentException: Invalid character found in method name [0x16]`,
  `F, [${ISO} #7] FATAL -- :   \nActiveRecord::RecordNotFound (Couldn't find Item with 'id'=7):`,
  `[${AT}.000][1][warning][config] stream closed: connection error`,
  `${ISO} I NETWORK  [conn4] Error receiving request from client`,
  `${SYSLOG} postfix/smtpd[7]: SSL_accept error from unknown[203.0.113.4]: lost connection`,
  '{"level":"error","msg":"aborting with incomplete response","error":"context canceled"}',
  '{"level":"error","message":"Error while starting server","error":"accept tcp [::]:80: use of closed network connection"}',
  `${AT} +0000 HTTP parse error, malformed request: #<Puma::HttpParserError: Invalid HTTP format>`,
  `${SYSLOG} systemd[1]: Process error reports was skipped because of an unmet condition`,
  `${SYSLOG} shop[7]: import finished, error: null`,
  `${AT} user ERROR logged in`,
  `${AT} sync done, error count 0`,
  `${AT} set up error reporting`,
  `${AT} Error tracking enabled`,
  `${AT} Initializing error reporting with Sentry`,
  `${AT} search q="x panic: y" hits=3`,
  `${AT} search term: out of memory`,
  `${AT} CRIT Supervisor is running as root.  Privileges were not dropped.`,
  `${AT} [error] <0.612.0> {bad_header,<<"GET / HT">>}`,
  `${AT} [error] AH01071: Got error 'PHP message: PHP Deprecated:  strlen(): Passing null'`,
  `${AT} search for "out of memory" found 2 pages`,
  `${AT} served /docs/TypeError`,
  `${AT} INFO comment posted: worker 7 was killed by SIGSEGV`,
  `${AT} WARN retrying\njava.io.IOException: closed\n\tat a.B.c(B.java:1)`,
  '{"msg":"saved","body":{"level":"fatal"},"player":{"level":50}}',
  '{"msg":"saved","priority":1,"err":null}',
  `{"@t":"${ISO}","@mt":"Error page was shown"}`,
  '203.0.113.4 - - [10/Mar/2027:08:15:30 +0000] "GET /a HTTP/1.1" 200 9 "-" "fatal: \\"GET / HTTP/1.1\\" 500 "',
  '203.0.113.4 - - [10/Mar/2027:08:15:30 +0000] "\\x16\\x03\\x01" 400 9 "-" "-"',
  '203.0.113.4 - - [10/Mar/2027:08:15:30 +0000] "HELO / HTTP/1.1" 501 9 "-" "-"',
])("no fault: %s", async (text) => {
  expect(await troubleIn(text)).toEqual([]);
});

test("a log whose lines end in CR alone is followed", async () => {
  const append = followLog();
  const read = async (text) => (await append(text)).groups.map(({ template }) => template);

  expect(await read(`${AT} ERROR no cart\r${AT} ERROR no m`)).toEqual(["no cart"]);
  expect(await read("ail\r")).toEqual(["no mail"]);
});

test("the signal that ended a process is read on every line", async () => {
  const ended = (signal) => `${NGINX} [notice] 1#1: worker process 9 exited on signal ${signal}`;

  expect(await groupsOf([ended(15), ended(11), ended(15)])).toMatchObject([
    { level: "error", count: 1 },
    { level: "info", count: 2 },
  ]);
});

test("MySQL's slow queries are warnings, one kind for each statement", async () => {
  const slow = (name) => [
    `# Time: ${ISO}`,
    "# User@Host: shop[shop] @ localhost []  Id: 8",
    "# Query_time: 12.5  Lock_time: 0.1 Rows_sent: 1  Rows_examined: 90000",
    "SET timestamp=1804666530;",
    `SELECT error FROM jobs WHERE name = '${name}'`,
    "ORDER BY exception;",
  ];

  expect(await groupsOf([...slow("ann"), ...slow("bob")])).toMatchObject([
    {
      level: "warning",
      count: 2,
      first_at: ISO,
      template: "Slow query: SELECT error FROM jobs WHERE name = <*>",
    },
  ]);
});

test.each([
  (count) => `${SYSLOG} shop[7]: message repeated ${count} times: [ ERROR no gateway]`,
  (count) => `${SYSLOG} last message repeated ${count} times`,
])("folded repeats are counted", async (repeated) => {
  const lines = [`${SYSLOG} shop[7]: ERROR no gateway`, repeated(40), repeated(9)];

  expect(await groupsOf(lines)).toMatchObject([{ template: "shop: no gateway", count: 50 }]);
});

test.each([
  [
    "Python",
    [
      "Traceback (most recent call last):",
      ...times(
        60,
        (line) => `  File "/venv/site-packages/web/core.py", line ${line}, in run\n    go()`,
      ),
      '  File "/srv/shop/views.py", line 7, in pay\n    total(cart)',
      '  File "/srv/shop/cart.py", line 9, in total\n    cart["sum"]',
      "KeyError: 'sum'",
    ],
    ['File "/srv/shop/cart.py", line 9, in total', 'File "/srv/shop/views.py", line 7, in pay'],
  ],
  [
    "Java",
    [
      "java.sql.SQLException: closed",
      ...times(200, (line) => `\tat org.hibernate.Session.run(Session.java:${line})`),
      "\tat com.acme.Cart.total(Cart.java:9)",
    ],
    ["at com.acme.Cart.total(Cart.java:9)"],
  ],
])("a long %s trace keeps the application's frames", async (_language, trace, frames) => {
  const [group] = await groupsOf([`${AT} ERROR request failed`, ...trace], { measure: true });

  expect(group.frames).toEqual(frames);
  expect(group.sample).toContain(frames[0]);
  expect(group.sample).not.toMatch(/site-packages|hibernate/);
});

test("the frames of a trace inside a record are found", async () => {
  const stack =
    "Error: no\n    at run (/srv/node_modules/a/a.js:1:2)\n    at pay (/srv/pay.js:3:4)";
  const line = JSON.stringify({ level: 50, msg: "failed", err: { message: "no", stack } });

  expect(await groupsOf([line], { measure: true })).toMatchObject([
    { frames: ["at pay (/srv/pay.js:3:4)"] },
  ]);
});
