import { execFileSync } from "node:child_process";
import { serveOnLoopback } from "@watch/testing/loopback";
import { expect, it, onTestFinished } from "vitest";
import { agentFile, HOUR } from "../watch/world.js";
import { createSite, line, request } from "./support.js";

const ROUTES = ["home", "cart", "checkout", "search"];
const POSTGRES = "Error: connect ECONNREFUSED 127.0.0.1:5432";

const bugIn = (name) => `TypeError: no ${name}\n    at show (/srv/shop/src/${name}.js:2:3)`;
const everywhere = (fault) => Object.fromEntries(ROUTES.map((name) => [name, fault]));

/** A shop in git that has been healthy for an hour. */
async function createShop(reporting = {}) {
  let isUp = true;
  const server = await serveOnLoopback((_request, response) =>
    response.writeHead(isUp ? 200 : 502).end(),
  );

  onTestFinished(() => server.close());

  const tools = "tools: [logs, git_changes, git_diff, http_check]";
  const site = await createSite(
    { "agents/health.md": agentFile(`schedule: 5m\nprobe: builtin:health\n${tools}`, "") },
    { urls: [server.url], reporting },
  );

  function git(args, agoMs = 0) {
    const date = new Date(site.now() - agoMs).toISOString();

    execFileSync("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.test", ...args], {
      cwd: site.dir,
      env: { PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
    });
  }

  function commit(name, agoMs = 4 * 60_000) {
    site.write({ [`src/${name}.js`]: `function show() {\n  return ${site.now() - agoMs};\n}\n` });
    git(["add", "src"]);
    git(["commit", "-qm", `Change ${name}`], agoMs);
  }

  /** Each route's fault is the error that it logs, or 502 for a dead application. */
  async function serve(looks, faults = {}) {
    isUp = faults.home === undefined;

    for (let look = 0; look < looks; look += 1) {
      for (const name of ROUTES) {
        const fault = faults[name];
        const status = typeof fault === "string" ? 500 : (fault ?? 200);

        site.log("access.log", request(`GET /${name}`, status), { times: 20, secondsAgo: 10 });

        if (status === 500) {
          site.log("app.log", line(`ERROR ${fault}`), { times: 20, secondsAgo: 10 });
        }
      }

      await site.tick();
    }
  }

  git(["init", "-q"]);

  for (const [index, name] of ROUTES.entries()) {
    commit(name, (100 - index) * HOUR);
  }

  await serve(12);

  return Object.assign(site, { git, commit, serve });
}

it("keeps a bad commit and a later database outage apart, each with its own times", async () => {
  const shop = await createShop();

  shop.commit("cart");
  await shop.serve(2, { cart: bugIn("cart") });
  await shop.serve(8, everywhere(POSTGRES));
  await shop.serve(4, { cart: bugIn("cart") });
  await shop.serve(8);

  expect(shop.titles()).toEqual([
    "🔴 Opened: TypeError: no cart",
    "🔴 Opened: The PostgreSQL database is unreachable",
    "✅ Recovered after 40m: The PostgreSQL database is unreachable",
    "✅ Recovered after 1h5m: TypeError: no cart",
  ]);
  expect(shop.sent[1].markdown).toContain("Since 10:09");
});

it("pages an outage at once, and again until it has its own Ack", async () => {
  const shop = await createShop({ repeat_until_ack: "15m" });
  const bugs = { cart: bugIn("cart"), search: bugIn("search") };

  await shop.serve(1, { cart: bugs.cart });
  await shop.watch.ack(1);
  await shop.serve(1, bugs);
  await shop.serve(4, everywhere(POSTGRES));

  expect(shop.titles().slice(1)).toEqual([
    "🔴 Update: TypeError: no cart",
    "🔴 Update: The PostgreSQL database is unreachable",
    expect.stringContaining("Still open"),
  ]);
});

it("gives a second bug only its own start and routes", async () => {
  const shop = await createShop();

  shop.commit("cart");
  await shop.serve(2, { cart: bugIn("cart") });
  shop.commit("search");
  await shop.serve(1, { cart: bugIn("cart"), search: bugIn("search") });

  expect(shop.sent[1].markdown).toContain("Since 10:09, affects 25% of requests: GET /search.");
});

it("lets a database recover while a later bug fails the same route", async () => {
  const shop = await createShop();

  await shop.serve(2, everywhere(POSTGRES));
  await shop.serve(1);
  shop.commit("cart");
  await shop.serve(8, { cart: bugIn("cart") });

  expect(shop.titles().slice(1)).toEqual([
    "✅ Recovered after 10m: The PostgreSQL database is unreachable",
    "🔴 Opened: TypeError: no cart",
  ]);
});

it("blames no stray error for a dead site, and remembers the worst of its impact", async () => {
  const shop = await createShop();

  shop.log("app.log", line(`ERROR ${bugIn("search")}`), { times: 1, secondsAgo: 200 });
  await shop.serve(2, everywhere(502));
  await shop.serve(1, { home: 502 });
  await shop.serve(4);

  expect(shop.titles()).toEqual([
    expect.stringMatching(/Opened: http.* is down/),
    expect.stringMatching(/Recovered .* is down/),
  ]);
  expect(await shop.watch.incidents({ all: true })).toMatchObject([{ impact: { share: 1 } }]);
});

it("takes the silence of a dead site for no recovery", async () => {
  const shop = await createShop();

  await shop.serve(2, { checkout: "Error: connect ECONNREFUSED 127.0.0.1:6379" });
  await shop.watch.snoozeIncident(1, "1d");
  await shop.serve(12, everywhere(502));

  expect(shop.titles().filter((title) => title.startsWith("✅"))).toEqual([]);
});

it("blames no old commit after a rollback", async () => {
  const shop = await createShop();

  shop.commit("home");
  await shop.serve(1);
  shop.git(["reset", "-q", "--hard", "HEAD~1"]);
  await shop.serve(1, { search: bugIn("search") });

  expect(shop.sent[0].markdown).toMatch(/Nothing points to a commit.*Rolled back to/);
});
