import { serveOnLoopback } from "@watch/testing/loopback";
import { freePort } from "@watch/testing/own-servers";
import { expect, it, onTestFinished } from "vitest";
import { agentFile, HOUR } from "../watch/world.js";
import { createSite, line, request } from "./support.js";

const REFUSED =
  '[error] 7#7: *1 connect() failed (111: Connection refused) while connecting to upstream, upstream: "http://127.0.0.1:8000/"';

const healthWith = (tools) => ({
  "agents/health.md": agentFile(`schedule: 5m\nprobe: builtin:health\ntools: [${tools}]`, ""),
});

const ownRequest = (at) => request("GET /health", 200)(at).replace("Mozilla/5.0", "watchd");

it("ends once the site answers again, though only a log named the cause, and says when it stopped", async () => {
  let status = 200;
  const server = await serveOnLoopback((_request, response) => response.writeHead(status).end());

  onTestFinished(() => server.close());

  const site = await createSite(healthWith("logs, http_check"), { urls: [server.url] });

  async function pass(looks, answer) {
    status = answer;

    for (let look = 0; look < looks; look++) {
      site.log("access.log", request("GET /", status), { times: 30 });

      if (status === 502) {
        site.log("error.log", line(REFUSED));
      }

      await site.tick();
    }
  }

  await pass(8, 200);
  await pass(4, 502);
  await pass(4, 200);

  expect(site.titles()).toEqual([
    expect.stringContaining("Opened: The application server is down"),
    expect.stringMatching(/Recovered after 2[0-5]m: The application server is down/),
  ]);
});

it("adds the routes' shares up against the same requests", async () => {
  const site = await createSite();

  site.log("access.log", request("GET /", 200), { times: 80, secondsAgo: 90 });
  site.log("access.log", request("GET /cart", 500), { times: 19, secondsAgo: 30 });
  site.log("access.log", request("POST /cart", 500), { times: 1, secondsAgo: 0 });
  await site.tick();

  expect((await site.watch.incidents())[0].impact.share).toBeCloseTo(0.2);
});

it("sees that the visitors are gone while its own requests go on", async () => {
  const site = await createSite();

  for (let look = 0; look < 16; look++) {
    site.log("access.log", ownRequest, { times: 1, secondsAgo: 299 });

    if (look < 12) {
      site.log("app.log", line("INFO Sent a receipt"), { times: 30 });
      site.log("access.log", request("GET /", 200), { times: 20 });
    }

    await site.tick();
  }

  expect(site.titles()).toEqual([expect.stringContaining("Traffic has stopped: no requests")]);
});

async function withoutDatabase() {
  const databases = { shop: `postgres://watch@127.0.0.1:${await freePort()}/shop` };

  return createSite(healthWith("logs, sql"), { databases });
}

it("names a dead database once, however many sources say so", async () => {
  const site = await withoutDatabase();

  site.log("app.log", line("ERROR psycopg2.OperationalError: Connection refused"));
  site.log("jobs.log", line("ERROR Cannot connect to the database"));
  await site.tick();

  expect(site.titles()).toEqual(["🔴 Opened: PostgreSQL shop cannot be reached"]);
  expect(site.sent[0].markdown).not.toContain("With it");
});

it("dates a dead Redis from its first logged error, and does not call it Redis redis", async () => {
  const redis = { redis: `redis://127.0.0.1:${await freePort()}` };
  const site = await createSite(healthWith("logs, redis"), { redis });

  site.log("app.log", line("ERROR redis.ConnectionError: Connection refused"), {
    times: 2,
    secondsAgo: 200,
  });
  await site.tick();

  expect(site.titles()).toEqual(["🔴 Opened: Redis cannot be reached"]);
  expect(site.sent[0].markdown).toContain("Since 08:56");
});

it("pages at the first look after a quiet window for a database that is still down", async () => {
  const site = await withoutDatabase();

  await site.watch.quiet("7m");
  await site.tick(2);
  expect(site.sent).toEqual([]);

  await site.tick();
  expect(site.titles()).toEqual(["🔴 Opened: PostgreSQL shop cannot be reached"]);
});

it("takes a small site's third broken checkout in a day for no habit", async () => {
  const site = await createSite();

  for (let fault = 1; fault <= 4; fault++) {
    site.log("access.log", request("POST /checkout", 500), { times: 5 });
    site.log("access.log", request("GET /", 200), { times: 20 });

    const [run] = await site.tick(1, 3 * HOUR);

    expect(run.findings).toContainEqual(
      expect.objectContaining({
        facts: expect.objectContaining({ routes: ["POST /checkout"] }),
        detail: expect.not.stringContaining("habit"),
      }),
    );
  }
});

it("joins a pending migration to the errors that it causes, and says how to apply it", async () => {
  const commands = { "django:migrations": ["echo", "[ ]  store.0002_note"] };
  const site = await createSite(healthWith("logs, introspect"), { commands });

  site.log("app.log", line('ERROR UndefinedColumn: column "note" does not exist'), { times: 5 });
  site.log("access.log", request("POST /checkout", 500), { times: 5 });
  site.log("access.log", request("GET /", 200), { times: 20 });
  await site.tick();

  expect(site.titles()).toEqual([
    expect.stringContaining("🔴 Opened: A migration seems to be missing"),
  ]);
  expect(site.sent[0].markdown).toContain("store.0002_note\nTo apply: python manage.py migrate");
});

it("calls it no regression when a mere symptom of an earlier outage comes by itself", async () => {
  const site = await createSite();

  site.log("error.log", line(REFUSED));
  site.log("access.log", request("GET /", 502));
  await site.tick(9);
  site.log("access.log", request("GET /", 502));
  await site.tick();

  expect(site.titles().slice(1)).toEqual([
    expect.stringContaining("Recovered"),
    "🔴 Opened: GET / returned 502",
  ]);
});
