import { execFileSync } from "node:child_process";
import { scratchRepository } from "@watch/testing/git";
import { serveOnLoopback } from "@watch/testing/loopback";
import { describe, expect, it, onTestFinished } from "vitest";
import { applicationFrames } from "../../src/records/origin/frames.js";
import { agentFile, DAY, HOUR, MINUTE } from "../watch/world.js";
import { createSite, line, request } from "./support.js";

const PADDING = "// padding\n".repeat(20);
const cart = (body, top = "") =>
  `${top}export function total(cart) {\n  const items = cart.items;\n  ${body}\n}\n${PADDING}`;

const typeError = (lineNumber) =>
  line(`ERROR TypeError: Cannot read properties of undefined (reading 'length')
    at map (/srv/shop/releases/42/node_modules/lodash/map.js:53:10)
    at total (/srv/shop/releases/42/src/cart.js:${lineNumber}:16)
    at handle (/srv/shop/releases/42/src/server.js:9:3)`);

async function createShop() {
  const site = await createSite({ "src/cart.js": cart("return 0;"), "src/server.js": PADDING });
  const { git } = scratchRepository(site.dir);

  function commit(subject, files, ageMs) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
    const env = {
      PATH: process.env.PATH,
      GIT_COMMITTER_DATE: new Date(site.now() - ageMs).toISOString(),
    };

    site.write(files);
    git("add", "src", "--", ...Object.keys(files));
    execFileSync("git", [...identity, "commit", "--message", subject], { cwd: site.dir, env });

    return git("rev-parse", "--short=12", "HEAD");
  }

  commit("Open the shop", {}, 90 * DAY);
  await site.tick();

  return Object.assign(site, { commit });
}

describe("a bad deploy", () => {
  it("is one incident, with its impact, its place and the commit that changed the failing line", async () => {
    const shop = await createShop();
    const guilty = shop.commit(
      "Count the lines",
      { "src/cart.js": cart("return cart.lines.map(price);") },
      3 * HOUR,
    );

    shop.commit(
      "Add a licence header",
      { "src/cart.js": cart("return cart.lines.map(price);", PADDING) },
      2 * HOUR,
    );
    shop.commit("Reword the README", { "README.md": "A shop." }, 3 * MINUTE);
    shop.log("app.log", typeError(23));
    shop.log("access.log", request("GET /cart", 500));
    shop.log("access.log", request("GET /", 200), { times: 36, secondsAgo: 10 });
    await shop.tick();

    const [{ id }, ...others] = await shop.watch.incidents();
    const incident = await shop.watch.incident(id);

    expect(others).toEqual([]);
    expect(incident).toMatchObject({
      title: expect.stringContaining("TypeError"),
      started_at: "2027-03-01T09:03:49.000Z",
      impact: { routes: ["GET /cart"], share: 0.25 },
      place: "src/cart.js:23",
      suspects: [
        {
          commit: guilty,
          reason: expect.stringContaining("the failing line, src/cart.js:23"),
          patch: expect.stringContaining("+  return cart.lines"),
        },
      ],
    });
    expect(incident.timeline[0]).toMatchObject({
      kind: "deploy",
      text: expect.stringContaining("Reword the README"),
    });
    expect(shop.sent).toHaveLength(1);
    expect(shop.sent[0].markdown.split("\n").slice(0, 2)).toEqual([
      "Since 09:03, affects 25% of requests: GET /cart.",
      expect.stringContaining(
        `Suspect: ${guilty.slice(0, 7)} "Count the lines". It changed the failing line, src/cart.js:23, and was deployed`,
      ),
    ]);
  });

  it.each([
    ["an outage", "connect ECONNREFUSED 10.0.0.5:6379", "Redis is unreachable"],
    ["another error", "RangeError: no mail server", "RangeError: no mail server"],
  ])("is an incident of its own during %s", async (_name, error, title) => {
    const shop = await createShop();
    const earlier = line(`ERROR ${error}`);

    shop.log("app.log", earlier, { times: 30 });
    await shop.tick();
    shop.commit("Count the lines", { "src/cart.js": cart("return cart.lines.length;") }, MINUTE);
    shop.log("app.log", earlier, { times: 30 });
    shop.log("app.log", typeError(3), { times: 30, secondsAgo: 10 });
    await shop.tick();

    expect(shop.sent).toMatchObject([
      { title: `🔴 Opened: ${title}` },
      {
        title: expect.stringContaining("🔴 Opened: TypeError"),
        markdown: expect.stringContaining("Count the lines"),
      },
    ]);
  });

  it("is major at once when it breaks one of a small site's routes", async () => {
    const shop = await createShop();

    shop.commit(
      "Count the lines",
      { "src/cart.js": cart("return cart.lines.length;") },
      3 * MINUTE,
    );
    shop.log("app.log", typeError(3), { times: 5 });
    shop.log("access.log", request("POST /checkout", 500), { times: 5 });
    shop.log("access.log", request("GET /", 200), { times: 20 });
    await shop.tick();

    expect(shop.titles()).toEqual([expect.stringContaining("🔴 Opened: TypeError")]);
  });

  it("suspects the commit that took away what the error misses, in another file", async () => {
    const shop = await createShop();

    shop.commit(
      "Add prices",
      { "src/prices.js": "export const prices = { subtotal: 1 };\n" },
      30 * DAY,
    );

    const guilty = shop.commit(
      "Rename a field",
      { "src/prices.js": "export const prices = { net: 1 };\n" },
      HOUR,
    );

    shop.log("app.log", (at) => typeError(3)(at).replace("length", "subtotal"));
    await shop.tick();

    expect(await shop.watch.incidents()).toMatchObject([
      { suspects: [{ commit: guilty, reason: expect.stringContaining('"subtotal"') }] },
    ]);
  });
});

describe("no commit is a suspect", () => {
  it("for being the newest, or for having written the line long ago", async () => {
    const shop = await createShop();

    shop.commit("Add a banner", { "src/banner.js": "export const banner = 1;\n" }, 3 * MINUTE);
    shop.log("app.log", typeError(3));
    await shop.tick();

    expect(await shop.watch.incidents()).toMatchObject([{ place: "src/cart.js:3", suspects: [] }]);
    expect(shop.sent[0].markdown).toMatch(
      /Nothing points to a commit\. Last change, at 09:02: Deployed \w+: Add a banner/,
    );
  });

  it("for a comment in the failing file", async () => {
    const shop = await createShop();

    shop.commit("Add a header", { "src/cart.js": cart("return 0;", "// The cart.\n") }, 3 * MINUTE);
    shop.log("app.log", typeError(4));
    await shop.tick();

    expect(await shop.watch.incidents()).toMatchObject([{ place: "src/cart.js:4", suspects: [] }]);
  });

  it("for a new function beside the failing one", async () => {
    const shop = await createShop();
    const added = "\nexport function count(cart) {\n  return cart.items.size;\n}\n";

    shop.commit(
      "Count",
      { "src/cart.js": cart("return 0;").replace("}\n", `}\n${added}`) },
      3 * MINUTE,
    );
    shop.log("app.log", typeError(3));
    await shop.tick();

    expect(await shop.watch.incidents()).toMatchObject([{ place: "src/cart.js:3", suspects: [] }]);
  });

  it("for an outage that merely shows in its line", async () => {
    const shop = await createShop();

    shop.commit("Query the cart", { "src/cart.js": cart("return query(items);") }, 3 * MINUTE);
    shop.log(
      "app.log",
      line(
        "ERROR Error: connect ECONNREFUSED 127.0.0.1:5432\n    at total (/srv/shop/src/cart.js:3:16)",
      ),
    );
    await shop.tick();

    expect(await shop.watch.incidents()).toMatchObject([{ place: null, suspects: [] }]);
  });
});

it.each([
  [
    "The PostgreSQL database is unreachable",
    'OperationalError: connection to server at "db", port 5432 failed: Connection refused',
  ],
  ["The MySQL database is unreachable", "SQLSTATE[HY000] [2002] Connection refused"],
  [
    "Redis is unreachable",
    "Redis::CannotConnectError: Connection refused - connect(2) for 127.0.0.1:6379",
  ],
  ["A disk is full", "OSError: [Errno 28] No space left on device"],
  ["no connections left", "FATAL: sorry, too many clients already"],
  [
    "A migration seems to be missing: no such column: shop_order.note",
    "OperationalError: no such column: shop_order.note",
  ],
  [
    "password authentication failed",
    'connection to server at "db" failed: connection failed: password authentication failed',
  ],
])("titles an incident %j before its 500s", async (title, error) => {
  const site = await createSite();

  site.log("app.log", line(`ERROR ${error}`), { times: 3 });
  site.log("access.log", request("GET /redis/is/unreachable", 500));
  await site.tick();

  expect(site.titles()).toEqual([expect.stringContaining(title)]);
});

it("ends with a measured cause, without waiting half an hour for its errors", async () => {
  let status = 503;
  const server = await serveOnLoopback((_request, response) => response.writeHead(status).end());

  onTestFinished(() => server.close());

  const health = agentFile("schedule: 5m\nprobe: builtin:health\ntools: [logs, http_check]", "");
  const site = await createSite({ "agents/health.md": health }, { urls: [server.url] });

  site.log("access.log", request("GET /", 503));
  await site.tick();
  status = 200;
  await site.tick(2);

  expect(site.sent.map(({ incident }) => incident.update)).toEqual(["opened", "resolved"]);
  expect(await site.watch.findings()).toEqual([]);
});

it("counts an error over all its looks", async () => {
  const site = await createSite();

  for (const times of [40, 7, 1]) {
    site.log("app.log", line("ERROR Payment failed"), { times });
    await site.tick();
  }

  expect(await site.watch.findings()).toMatchObject([
    {
      count: 48,
      check: "logs",
      first_seen_at: "2027-03-01T08:58:21.000Z",
      last_seen_at: "2027-03-01T09:09:00.000Z",
    },
  ]);
});

it.each([
  [
    "Python",
    'File "/srv/app/shop/cart.py", line 3, in total\n  File "/srv/venv/lib/python3.11/site-packages/django/db.py", line 9, in get',
    "shop/cart.py",
  ],
  [
    "Node",
    "at node:internal/process/task_queues:95:5\n at total (file:///app/src/cart.mjs:3:7)\n at main (file:///app/src/main.mjs:8:1)",
    "src/cart.mjs",
  ],
  [
    "Ruby",
    "/usr/local/bundle/gems/rack-3.0/lib/rack.rb:7:in 'call'\napp/models/cart.rb:3:in 'total'",
    "app/models/cart.rb",
  ],
  [
    "PHP",
    "#0 /var/www/vendor/laravel/Router.php(80): run()\n#1 /var/www/app/Cart.php(3): total()",
    "app/Cart.php",
  ],
  [
    "Go",
    "\t/usr/local/go/src/runtime/panic.go:770 +0x132\n\t/build/cart/total.go:3 +0x1d",
    "cart/total.go",
  ],
  [
    "Java",
    "at java.util.Objects.requireNonNull(Objects.java:233)\n\tat com.shop.Cart.total(Cart.java:3)",
    "src/main/java/com/shop/Cart.java",
  ],
  ["JSON", '{"stack":"TypeError: x\\n    at total (C:/shop/src/cart.ts:3:7)"}', "src/cart.ts"],
])("finds the innermost frame of the application's own in %s", (_language, trace, path) => {
  expect(applicationFrames(trace, (candidate) => candidate === path)[0]).toEqual({ path, line: 3 });
});

describe("a first look at a log that has been idle for days", () => {
  const REFUSED = line("ERROR connect ECONNREFUSED 127.0.0.1:5432");

  it.each([
    ["nothing has been logged since", 0, "🔴"],
    ["another log has gone on", 1, "🟡"],
  ])("tells of the errors at its end, with their age, when %s", async (_name, times, icon) => {
    const site = await createSite();

    site.log("app.log", line("ERROR Long forgotten"), { secondsAgo: (60 * DAY) / 1000 });
    site.log("app.log", REFUSED, { secondsAgo: (30 * DAY) / 1000 });
    site.log("jobs.log", line("INFO Sent the invoices"), { times });
    await site.tick();

    expect(await site.watch.findings()).toHaveLength(1);
    expect(site.sent).toMatchObject([
      {
        title: `${icon} Opened: The PostgreSQL database is unreachable`,
        markdown: expect.stringMatching(/^Last logged 30 days ago/),
      },
    ]);
  });
});

it("dates a slow site from the deploy within its first slow period", async () => {
  const shop = await createShop();

  async function serve(minutes, seconds) {
    for (let minute = 0; minute < minutes; minute += 1) {
      shop.advance(MINUTE);
      shop.log("access.log", (at) => `${request("GET /", 200)(at)} rt=${seconds}`, {
        times: 50,
        secondsAgo: 1,
      });
    }
  }

  await serve(120, "0.050");
  await shop.tick(1, 0);
  await serve(1, "0.050");
  shop.commit("Sort in memory", { "src/server.js": "sort();" }, 0);

  const deployedAt = new Date(shop.now()).toISOString();

  for (const minutes of [4, 5, 5, 5]) {
    await serve(minutes, "4.000");
    await shop.tick(1, 0);
  }

  expect(await shop.watch.incidents()).toMatchObject([
    { cause: "slowness", started_at: deployedAt },
  ]);
});
