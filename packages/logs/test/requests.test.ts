import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, test } from "vitest";
import { percentileOf } from "../src/index.js";
import { access, followLog, groupsOf, NOW, readLog, runs, times, wordFor } from "./support.js";

const CLF = '203.0.113.4 - - [10/Mar/2027:11:59:00 +0000] "GET /items/7?a=b HTTP/1.1" 502 9';
const MINUTE = 60_000;

async function bucketOf(lines) {
  return (await readLog(lines, { measure: true })).buckets[0];
}

// biome-ignore format: one format to a row
test.each([
  ["nginx", `${CLF} "-" "Mozilla/5.0 (took 3s)" 0.250 0.249`],
  ["nginx, labelled", `${CLF} "-" "curl" "-" uct="0.001" rt=0.250`],
  ["Apache", `shop.example:443 ${CLF} "-" "curl" 250000`],
  ["Traefik", `${CLF} "-" "curl" 41 "shop@docker" "http://172.18.0.2:80" 250ms`],
  ["Puma", `${CLF} 0.2500`],
  ["nginx through syslog", `Mar 10 11:59:00 web nginx: ${CLF} "-" "curl" 0.250`],
  ["nginx in Docker", JSON.stringify({ log: `${CLF} "-" "curl" 0.250\n`, stream: "stdout" })],
  ["HAProxy", 'Mar 10 11:59:00 web haproxy[7]: 203.0.113.4:51 [10/Mar/2027:11:59:00.000] www~ shop/a 0/0/1/249/250 502 9 - - SH-- 1/1/0/0/0 0/0 "GET /items/7 HTTP/1.1"'],
  ["HAProxy, bare", '203.0.113.4:51 [10/Mar/2027:11:59:00.000] www shop/a 0/0/1/249/250 502 9 - - SH-- 1/1/0/0/0 0/0 "GET https://shop.example/items/7 HTTP/2.0"'],
  ["Gin", '[GIN] 2027/03/10 - 11:59:00 | 502 |   250.01ms |  203.0.113.4 | GET      "/items/7"'],
  ["morgan", "GET /items/7 502 250.0 ms - 9"],
  ["Next.js", " GET /items/7 502 in 250ms"],
  ["Serilog", "[11:59:00 ERR] HTTP GET /items/7 responded 502 in 250.0000 ms"],
  ["lograge", "method=GET path=/items/7 format=html status=502 duration=250.0"],
  ["Heroku", 'at=info method=GET path="/items/7" connect=1ms service=250ms status=502'],
  ["nginx, JSON", '{"request":"GET /items/7 HTTP/1.1","status":"502","request_time":"0.250"}'],
  ["Caddy", '{"level":"error","msg":"handled request","request":{"method":"GET","uri":"/items/7"},"duration":0.25,"status":502,"resp_headers":{}}'],
  ["Caddy, with no headers", '{"level":"error","ts":1804679940.1,"logger":"http.log.access","msg":"handled request","request":{"method":"GET","uri":"/items/7"},"duration":0.25,"status":502}'],
  ["IIS", "2027-03-10 11:59:00 10.0.0.4 GET /items/7 - 443 - 203.0.113.4 curl/8 - 502 0 0 250"],
  ["AWS", 'h2 2027-03-10T11:59:00.123Z app/lb/50dc 203.0.113.4:2817 10.0.0.1:80 0.000 0.250 0.000 502 - 34 366 "GET https://shop.test:443/items/7 HTTP/2.0" "curl/8" - -'],
  ["a named logger", '{"ts":"2027-03-10T11:59:00Z","logger":"http","method":"GET","path":"/items/7","status":502,"duration":250}'],
  ["a unit in the name", '{"method":"GET","path":"/items/7","status":502,"duration_seconds":0.25}'],
  ["Traefik, JSON", '{"DownstreamStatus":502,"Duration":250000000,"RequestMethod":"GET","RequestPath":"/items/7","level":"info","msg":""}'],
  ["Envoy", '[2027-03-10T11:59:00.000Z] "GET /items/7 HTTP/1.1" 502 UC 0 9 250 - "203.0.113.4" "curl" "a1" "shop" "10.0.0.2:80"'],
  ["uWSGI", "[pid: 7|app: 0|req: 1/1] 203.0.113.4 () {34 vars in 600 bytes} [Wed Mar 10 11:59:00 2027] GET /items/7 => generated 9 bytes in 250 msecs (HTTP/1.1 502) 2 headers in 80 bytes"],
  ["Heroku's router", '2027-03-10T11:59:00+00:00 heroku[router]: at=error code=H13 method=GET path="/items/7" service=250ms status=502'],
  ["tower-http", "2027-03-10T11:59:00Z  INFO request{method=GET uri=/items/7 version=HTTP/1.1}: tower_http::trace::on_response: finished processing request latency=250 ms status=502"],
  ["slog", '{"time":"2027-03-10T11:59:00Z","level":"INFO","msg":"request","method":"GET","path":"/items/7","status":502,"duration":250000000}'],
  ["zap", '{"level":"info","ts":1804679940.1,"caller":"a.go:7","msg":"/items/7","method":"GET","path":"/items/7","status":502,"latency":0.25}'],
  ["pino, with its stock error", '{"level":30,"req":{"method":"GET","url":"/items/7"},"res":{"statusCode":502},"err":{"type":"Error","message":"failed with status code 502"},"responseTime":250,"msg":"request errored"}'],
  ["zerolog", "2027-03-10T11:59:00Z INF request completed method=GET path=/items/7 status=502 duration=250.1"],
  ["pino", '{"level":30,"req":{"method":"GET","url":"/items/7"},"res":{"statusCode":502},"responseTime":250,"msg":"request completed"}'],
])("%s gives route, status and duration", async (_format, line) => {
  const { groups, buckets } = await readLog([line, line], { measure: true });
  const route = buckets[0].routes["GET /items/:id"];

  expect(groups).toMatchObject([{ level: "error", count: 2, template: "GET /items/:id returned 502" }]);
  expect(route).toMatchObject({ count: 2, statuses: { 502: 2 } });
  expect(percentileOf(route.durations, 0.5) / 250).toBeCloseTo(1, 1);
});

// biome-ignore format: one format to a row
test.each([
  ["Rails", (id, path) => `[0b1c2d3e-1111-4222-8333-44445555666${id}] Started GET "${path}" for 203.0.113.4 at 2027-03-10 11:59:00 +0000`, (id, status) => `[0b1c2d3e-1111-4222-8333-44445555666${id}] Completed ${status} Done in 250ms (Views: 1.0ms)`],
  ["Rails, untagged", (id, path) => `I, [2027-03-10T11:59:00Z #${id}]  INFO -- : Started GET "${path}" for 203.0.113.4 at 2027-03-10 11:59:00 +0000`, (id, status) => `I, [2027-03-10T11:59:00Z #${id}]  INFO -- : Completed ${status} Done in 250ms`],
  ["Phoenix", (id, path) => `11:59:00.000 request_id=F${id} [info] GET ${path}`, (id, status) => `11:59:00.250 request_id=F${id} [info] Sent ${status} in 250ms`],
  ["Fastify", (id, path) => `{"level":30,"reqId":"req-${id}","req":{"method":"GET","url":"${path}"},"msg":"incoming request"}`, (id, status) => `{"level":30,"reqId":"req-${id}","res":{"statusCode":${status}},"responseTime":250.1,"msg":"request completed"}`],
])("%s: the two lines of each request are put together", async (_format, start, end) => {
  const lines = [start(1, "/items/7"), start(2, "/cart"), end(1, 502), end(2, 200)];
  const { groups, buckets } = await readLog(lines, { measure: true });
  const routes = Object.assign({}, ...buckets.map((bucket) => bucket.routes));

  expect(groups[0]).toMatchObject({ level: "error", template: "GET /items/:id returned 502" });
  expect(routes["GET /cart"].statuses).toEqual({ 200: 1 });
  expect(percentileOf(routes["GET /cart"].durations, 0.5) / 250).toBeCloseTo(1, 1);
});

test.each([
  ["its application", 30, 30],
  ["another site", 12, 42],
])("a proxy's log and that of %s", async (_other, count, total) => {
  const untimed = access("GET /cart", 200).replace(/ \S+$/, "");
  const dir = scratchDir({
    "proxy.log": `${[...times(30, () => untimed), access("GET /logo", 200)].join("\n")}\n`,
    "other.log": `${times(count, () => access("GET /cart", 200)).join("\n")}\n`,
  });
  const { buckets } = await runs()().read([`${dir}/proxy.log`, `${dir}/other.log`], {
    measure: true,
  });

  expect(buckets[0].routes["GET /cart"].count).toBe(total);
  expect(Object.values(buckets[0].routes["GET /cart"].durations)).toEqual([count]);
});

test("a record with an error of its own keeps it, and counts as a request too", async () => {
  const line =
    '{"level":30,"method":"GET","path":"/a","status":500,"err":"no pool","msg":"request errored"}';
  const { groups, buckets } = await readLog([line], { measure: true });

  expect(groups).toMatchObject([{ level: "error", template: "request errored: no pool" }]);
  expect(buckets[0].routes["GET /a"].statuses).toEqual({ 500: 1 });
});

describe("routes", () => {
  test.each([
    ["/", "/"],
    ["/api/v2/orders/17/lines/", "/api/v2/orders/:id/lines"],
    ["/files/3f0c6a52-1b7e-4c1d-9a55-0e2b7c9d1f10", "/files/:id"],
    ["/products/blue-shirt?ref=mail", "/products/:id"],
    ["/2027/how-we-ship", "/:id/:id"],
    ["/reset-my-password", "/reset-my-password"],
    ["/unsubscribe/ann@example.com", "/unsubscribe/:id"],
    ["/favicon.ico", "/favicon.ico"],
  ])("%s is %s", async (path, route) => {
    expect(await groupsOf([access(`GET ${path}`, 200)])).toMatchObject([{ request: { route } }]);
  });

  test("many names in one place are items, in later runs too", async () => {
    const read = followLog();
    const first = await read(times(20, (index) => access(`GET /users/${wordFor(index)}`, 200)));
    const second = await read([access("GET /users/ann", 200)]);

    expect(first.groups).toMatchObject([{ count: 20, template: "GET /users/:id returned 200" }]);
    expect(first.buckets[0].routes["GET /users/:id"].count).toBe(20);
    expect(second.groups[0].key).toBe(first.groups[0].key);
  });

  test("a flood of paths stays within the limits, and hides no real route", async () => {
    const flood = times(3000, (index) => access(`GET /${wordFor(index)}`, 404));
    const real = [access("GET /cart", 200), access("POST /checkout", 500)];
    const { groups, buckets } = await readLog([...flood, ...real], { measure: true });
    const { routes } = buckets[0];

    expect(groups).toHaveLength(303);
    expect(groups[0].template).toBe("POST /checkout returned 500");
    expect(Object.keys(routes)).toHaveLength(33);
    expect(routes).toMatchObject({ "GET /cart": { count: 1 }, "(other)": { count: 2970 } });
  });
});

describe("buckets", () => {
  test("entries count at their own time, and those without one at the time of the read", async () => {
    const ran = (minutes) => `${new Date(NOW - minutes * MINUTE).toISOString()} INFO job ran`;
    const { groups, buckets } = await readLog([ran(14), ran(12), ran(3), "INFO job ran"], {
      measure: true,
    });

    expect(buckets.map(({ at, kinds }) => [at, kinds[groups[0].key]])).toEqual([
      [NOW - 15 * MINUTE, { count: 2, first: NOW - 14 * MINUTE, last: NOW - 12 * MINUTE }],
      [NOW - 5 * MINUTE, { count: 1, first: NOW - 3 * MINUTE, last: NOW - 3 * MINUTE }],
      [NOW, { count: 1, first: NOW, last: NOW }],
    ]);
  });

  test.each([0.5, 0.95, 0.99])("the percentile at %d is within 5%%", async (share) => {
    const { routes } = await bucketOf(
      times(1000, (index) => access("GET /", 200, { ms: index + 1 })),
    );

    expect(
      Math.abs(percentileOf(routes["GET /"].durations, share) / (share * 1000) - 1),
    ).toBeLessThan(0.05);
  });
});

describe("logins", () => {
  const sshd = (message) => `2027-03-10T11:59:00Z web sshd[7]: ${message}`;

  test("sshd counts each attempt once, whatever name its visitor gives", async () => {
    const { logins } = await bucketOf([
      sshd("pam_unix(sshd:auth): authentication failure; rhost=203.0.113.4"),
      sshd("Failed password for invalid user x from 192.0.2.1 from 203.0.113.4 port 7 ssh2"),
      sshd("Failed password for root from 203.0.113.4 port 7 ssh2"),
      sshd("Accepted password for root from 203.0.113.4 port 7 ssh2"),
      sshd("Accepted publickey for ann from 2001:db8::7 port 7 ssh2"),
    ]);

    expect(logins).toEqual({
      "203.0.113.4": {
        failed: 2,
        succeeded: 1,
        succeeded_after_failing: 1,
        user: "root",
        via: "ssh",
      },
      "2001:db8::7": {
        failed: 0,
        succeeded: 1,
        succeeded_after_failing: 0,
        user: "ann",
        via: "ssh",
      },
    });
  });

  test("an attempt that both the proxy and the application logged counts once", async () => {
    const { logins } = await bucketOf([
      ...times(3, () => access("POST /login/", 401)),
      ...times(3, () => "2027-03-10T11:59:00Z WARN Login failed for user ann from 203.0.113.9"),
      access("GET /account", 401),
    ]);

    expect(logins).toMatchObject({ "203.0.113.9": { failed: 3, user: "ann", via: "web" } });
  });

  test("a flood of clients stays within the limit, and hides no guesser", async () => {
    const failure = (client) => access("POST /login", 401, { client });
    const { logins } = await bucketOf([
      ...times(2000, (index) => failure(`198.18.${index >> 8}.${index & 255}`)),
      ...times(50, () => failure("203.0.113.4")),
    ]);

    expect(Object.keys(logins).length).toBeLessThanOrEqual(400);
    expect(logins["203.0.113.4"].failed).toBe(50);
    expect(Object.values(logins).reduce((sum, { failed }) => sum + failed, 0)).toBe(2050);
  });
});
