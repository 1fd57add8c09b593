import { runReadmeExample } from "@watch/testing/readme";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { createDashboard } from "../src/index.js";
import { createGatedSite, createSite, TOKEN } from "./site.js";

describe("the token", () => {
  it("is needed on every route but the assets", async () => {
    const { watch, origin } = await createGatedSite();
    const { id, plan } = await watch.run("fix");
    const body = new URLSearchParams({ digest: plan.digest, outcome: "useful" });
    const actions = ["approve", "reject", "rate"].map((action) => `/runs/${id}/${action}`);

    for (const query of ["", "?token=", `?token=${TOKEN}x`]) {
      for (const path of [
        "/",
        "/inbox",
        "/runs",
        `/runs/${id}`,
        "/portfolio",
        "/incidents",
        "/incidents/1",
        "/signals",
        "/headline",
        "/assets/none",
      ]) {
        expect((await fetch(origin + path + query)).status).toBe(401);
      }

      for (const path of [
        ...actions,
        "/findings/snooze",
        ...["ack", "snooze", "ask"].map((action) => `/incidents/1/${action}`),
      ]) {
        expect((await fetch(origin + path + query, { method: "POST", body })).status).toBe(401);
      }
    }

    expect((await fetch(`${origin}/assets/app.css`)).status).toBe(200);
    expect(await watch.show(id)).toMatchObject({ status: "pending", outcome: null });
  });

  it("in the URL gives the page and a cookie, which changes data only from our origin", async () => {
    const { watch, server, origin } = await createGatedSite();
    const { id, plan } = await watch.run("fix");
    const first = await fetch(server.url, { redirect: "manual" });
    const cookie = first.headers.get("set-cookie");
    const page = await first.text();
    const [session] = /session=\w+/.exec(page);

    const reject = (headers: object) =>
      fetch(`${origin}/runs/${id}/reject?${session}`, {
        method: "POST",
        headers: { cookie: cookie.split(";")[0], ...headers },
        body: new URLSearchParams({ digest: plan.digest }),
        redirect: "manual",
      });

    expect(first.status).toBe(200);
    expect(page + cookie).not.toContain(TOKEN);
    expect(cookie).toMatch(/HttpOnly; SameSite=Strict/);
    expect(first.headers.get("content-security-policy")).toMatch(/^default-src 'none'(?!.*unsafe)/);

    for (const headers of [{}, { origin: "null" }, { origin: "http://127.0.0.1:1" }]) {
      expect((await reject(headers)).status).toBe(403);
    }

    expect((await reject({ origin })).headers.get("location")).toBe(`/runs/${id}?${session}`);
    expect((await watch.show(id)).status).toBe("rejected");
  });

  it("is traded for a cookie and a session, neither of which is enough or stands for the other", async () => {
    const { server, origin } = await createSite();
    const first = await fetch(server.url);
    const [, name, secret] = /(\w+)=(\w+)/.exec(first.headers.get("set-cookie"));
    const [, session] = /session=(\w+)/.exec(await first.text());

    const statusOf = async (query: string, headers = {}) =>
      (await fetch(`${origin}/inbox?${query}`, { headers })).status;

    expect(await statusOf(`session=${session}`, { cookie: `${name}=${secret}` })).toBe(200);
    expect(await statusOf(`session=${session}`)).toBe(401);

    for (const one of [secret, session]) {
      const headers = { cookie: `${name}=${one}`, authorization: `Bearer ${one}` };

      expect(await statusOf(`session=${one}&token=${one}`, headers)).toBe(401);
    }
  });
});

describe("a mounted dashboard", () => {
  it("answers only its own hosts, and keeps every address under its base path", async () => {
    const { watch } = await createSite();
    const options = { token: TOKEN, basePath: "/ops/watch/", allowedHosts: ["ops.example.test"] };
    const handler = createDashboard(watch, options);
    const get = (address: string) => handler(new Request(`${address}?token=${TOKEN}`));

    expect((await get("https://localhost/ops/watch")).status).toBe(403);
    expect((await get("https://ops.example.test/inbox")).status).toBe(404);

    for (const path of ["", "/", "/runs"]) {
      const response = await get(`https://ops.example.test/ops/watch${path}`);

      expect(response.status).toBe(200);
      expect(response.headers.get("set-cookie")).toMatch(/Path=\/ops\/watch;.*Secure/);
      expect(await response.text()).not.toMatch(/(href|src|action)="\/(?!ops\/watch\/)/);
    }

    expect(() => createDashboard(watch, { token: "short" })).toThrow("16 to 256");
    expect(() => createDashboard(watch, { token: TOKEN, basePath: "ops" })).toThrow("base path");
  });
});

it("refuses bad requests by name", async () => {
  const { get, post } = await createSite();

  expect((await get("/runs/none")).status).toBe(404);
  expect((await get("/runs?status=toString")).status).toBe(400);
  expect((await get("/runs?day=2027-02-31")).status).toBe(400);
  expect((await get("/runs?day=soon")).status).toBe(400);
  expect((await get("/incidents/7")).status).toBe(404);
  expect((await get("/incidents/seven")).status).toBe(404);
  expect((await get("/signals?name=none")).status).toBe(404);
  expect((await get("/signals?period=toString")).status).toBe(400);
  expect((await get("/portfolio?days=1e9")).status).toBe(400);
  expect(await (await post("/runs/none/approve", {})).text()).toContain("has no &quot;digest");
  expect((await post("/runs/none/rate", { note: "x".repeat(40_000) })).status).toBe(413);
});

it("runs the README's example", async () => {
  const env = { WATCH_DIR: scratchDir(), HOME: scratchDir() };

  expect(await runReadmeExample(new URL("../", import.meta.url), env)).toBe("200\n401\n");
});
