import { expect, it } from "vitest";
import { createSite, line, request } from "./support.js";

const TIMEOUT = line("ERROR recommendations timed out");

/** Five minutes of requests that take `seconds`, with so many errors, and then a look. */
async function serve(site, looks, { seconds = "0.100", errors = 0 } = {}) {
  for (let look = 0; look < looks; look += 1) {
    site.log("app.log", (at) => `${request("GET /", 200)(at)} ${seconds}`, { times: 60 });

    if (errors > 0) {
      site.log("app.log", TIMEOUT, { times: errors });
    }

    await site.tick();
  }
}

it("titles a slow site for its slowness, and not for an error that comes and goes", async () => {
  const site = await createSite();

  await serve(site, 1, { errors: 1 });
  await serve(site, 9);
  await serve(site, 4, { seconds: "3.000" });
  await serve(site, 2, { seconds: "3.000", errors: 1 });

  expect((await site.watch.incidents()).map(({ title }) => title)).toEqual([
    expect.stringContaining("GET / takes 3 s"),
  ]);
});

it("calls a failing route recovered only once it has succeeded", async () => {
  const site = await createSite();

  await site.tick();
  site.log("app.log", request("POST /checkout", 500), { times: 2 });
  await serve(site, 12);

  expect(site.titles()).toEqual([expect.stringContaining("POST /checkout returned 500")]);

  site.log("app.log", request("POST /checkout", 200), { times: 1 });
  await serve(site, 8);

  expect(site.titles()[1]).toContain("Recovered");
});

it("takes the scattered failures of a quiet site for one incident", async () => {
  const site = await createSite();

  await site.tick();

  for (const route of ["GET /cart", "GET /search"]) {
    site.log("app.log", request(route, 502), { times: 1 });
    await site.tick(2);
  }

  expect(await site.watch.incidents()).toMatchObject([{ findings: [{}, {}] }]);
});

it("pages once for an open error that surges", async () => {
  const site = await createSite();

  await serve(site, 9, { errors: 1 });
  await serve(site, 5, { errors: 40 });

  const [incident, ...others] = await site.watch.incidents();

  expect(incident.findings.map(({ key }) => key.split(":")[0]).sort()).toEqual(["log", "surge"]);
  expect(others).toEqual([]);
  expect(site.titles().filter((title) => title.startsWith("🔴"))).toHaveLength(1);
});
