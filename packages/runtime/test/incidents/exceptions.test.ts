import { serveOnLoopback } from "@watch/testing/loopback";
import { expect, it, onTestFinished } from "vitest";
import { agentFile } from "../watch/world.js";
import { createSite, line } from "./support.js";

it("titles an incident by its exception, not by the framework's line ahead of it", async () => {
  const site = await createSite();

  await site.tick();

  site.log(
    "app.log",
    line(`ERROR app: Exception on /polls/15 [GET]
Traceback (most recent call last):
  File "/srv/polls/app.py", line 14, in poll
    return str(sum(votes) / len(votes))
ZeroDivisionError: division by zero`),
    { times: 15 },
  );
  await site.tick();

  expect(await site.watch.incidents()).toMatchObject([
    { title: "ZeroDivisionError: division by zero" },
  ]);
});

it("paces the news of minor errors that never stop being new", async () => {
  const site = await createSite();

  for (let look = 0; look < 24; look += 1) {
    site.log("app.log", line(`ERROR Kind${"x".repeat(look)} exploded`), { times: 1 });
    await site.tick();
  }

  expect(site.sent.length).toBeLessThanOrEqual(10);
  expect((await site.watch.findings({ all: true })).length).toBe(24);
});

it("tells the owner when the whole site goes down after an exception", async () => {
  let status = 200;
  const server = await serveOnLoopback((_request, response) => response.writeHead(status).end());

  onTestFinished(() => server.close());

  const health = agentFile("schedule: 5m\nprobe: builtin:health\ntools: [logs, http_check]", "");
  const site = await createSite({ "agents/health.md": health }, { urls: [server.url] });

  await site.tick();

  for (status of [200, 502, 502]) {
    site.log("app.log", line("ERROR TypeError: cart is undefined"));
    await site.tick();
  }

  expect(site.sent.map(({ incident }) => incident.update)).toEqual(["opened", "worsened"]);
  expect(site.sent[1].markdown).toContain("is down");
});
