import { serveOnLoopback } from "@watch/testing/loopback";
import { describe, expect, it, onTestFinished } from "vitest";
import { watchProbe } from "./support.js";

async function watchSite(probe, args, { isAllowed = true } = {}) {
  const site = { status: 200, body: "<p>ok</p>", delayMs: 0, failures: 0 };

  const server = await serveOnLoopback((_request, response) => {
    const status = site.failures-- > 0 ? 502 : site.status;

    setTimeout(
      () =>
        response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(site.body),
      site.delayMs,
    );
  });

  onTestFinished(() => server.close());

  const settings = { fetch: { allow_hosts: isAllowed ? [`127.0.0.1:${server.port}`] : [] } };
  const frontmatter = `probe: builtin:${probe}\nprobe_args: { url: "${server.url}/", ${args} }`;

  return { site, ...(await watchProbe(frontmatter, {}, { settings })) };
}

describe("the url probe", () => {
  it("passes over one failure, and tells of an outage and of a wrong page", async () => {
    const { site, look } = await watchSite("url", "contains: ok, slow: 1m");

    site.failures = 1;
    expect(await look()).toMatchObject({
      verdict: "all_clear",
      result: expect.stringContaining("HTTP 200"),
    });

    site.status = 503;
    expect((await look()).open).toEqual({ down: "major" });

    Object.assign(site, { status: 200, body: "Whoops" });
    expect((await look()).open).toEqual({ content: "major" });
  });

  it.each([
    ["<title>Shop</title><body><h1>Whoops, looks like something went wrong.</h1></body>", true],
    ["<title>503 Service Unavailable</title><nav>Home</nav>", true],
    ["<br />\n<b>Fatal error</b>:  Uncaught Error: Class not found in <b>/a.php</b><br />", true],
    ["<title>Internal Server Error: how to fix it</title><h1>Blog</h1>", false],
    ["<h1>Shop</h1><p>Something went wrong</p>", false],
    ["<div hidden><h1>Something went wrong</h1></div><h1>Shop</h1>", false],
    ["<script>fail('<p>Something went wrong</p>')</script><div id=app></div>", false],
  ])("knows an error page by its opening: %s", async (body, isErrorPage) => {
    const { site, look } = await watchSite("url", "slow: 1m");

    site.body = body;

    expect((await look()).open).toEqual(isErrorPage ? { content: "major" } : {});
  });

  it("takes the status that it is told to expect, and tells of slowness", async () => {
    const { site, look } = await watchSite("url", "status: 401, slow: 10ms");

    Object.assign(site, { status: 401, delayMs: 50 });

    expect((await look()).open).toEqual({ slow: "minor" });
  });

  it("is unable to check an address that is not allowed", async () => {
    const { look } = await watchSite("url", "", { isAllowed: false });

    expect(await look()).toMatchObject({
      verdict: "unable_to_check",
      result: expect.stringContaining("allow_hosts"),
    });
  });
});

describe("the page probe", () => {
  const page = (price, time) => `<h1>Plans</h1><p>Pro costs €${price}</p><p>Updated ${time}</p>`;

  it("tells of each change, and of nothing that it ignores", async () => {
    const { site, look } = await watchSite("page", "ignore: [Updated]");

    site.body = page(49, 1);
    expect((await look()).result).toContain("First look");

    site.body = page(49, 2);
    expect((await look()).verdict).toBe("all_clear");

    site.body = page(39, 3);
    const first = await look();

    expect(first.findings).toMatchObject([
      { detail: "Removed: Pro costs €49\nAdded: Pro costs €39" },
    ]);

    site.body = page(29, 4);
    expect((await look()).findings[0].key).not.toBe(first.findings[0].key);
  });

  it("sees a change at the end of a long page", async () => {
    const { site, look } = await watchSite("page", "");
    const long = `<p>${'"é\\'.repeat(200)}</p>`.repeat(300);

    site.body = `${long}<p>one</p>`;
    await look();
    site.body = `${long}<p>two</p>`;

    expect(await look()).toMatchObject({ error: null, verdict: "minor_issues" });
  });

  it("tells of a page that is gone, and compares with the last one that it read", async () => {
    const { site, look } = await watchSite("page", "");

    await look();
    site.status = 404;
    expect((await look()).open).toEqual({ unreadable: "minor" });

    site.status = 200;
    expect((await look()).result).toContain("has not changed");
  });
});

describe("sites as they really answer", () => {
  async function watchServer(probe, args, answer) {
    const server = await serveOnLoopback(answer);
    const settings = { fetch: { allow_hosts: [`127.0.0.1:${server.port}`] } };

    onTestFinished(() => server.close());

    return watchProbe(
      `probe: builtin:${probe}\nprobe_args: { url: "${server.url}/", ${args} }`,
      {},
      { settings },
    );
  }

  it.each([
    ["status: 301", (_request, response) => response.writeHead(301, { location: "/new" }).end()],
    [
      "contains: möglich",
      (_request, response) =>
        response
          .writeHead(200, {
            "content-type": "text/html; charset=iso-8859-1",
            "x-long": "x".repeat(20_000),
          })
          .end(Buffer.from("möglich", "latin1")),
    ],
    [
      "contains: ok",
      ({ headers }, response) =>
        headers.cookie
          ? response.end("ok")
          : response.writeHead(302, { location: "/", "set-cookie": "a=1" }).end(),
    ],
  ])("takes a working site with %s for working", async (args, answer) => {
    const { look } = await watchServer("url", args, answer);

    expect((await look()).verdict).toBe("all_clear");
  });

  it("sees a change in a windows-1251 page", async () => {
    let letter = 0xe0;

    const { look } = await watchServer("page", "", (_request, response) =>
      response
        .writeHead(200, { "content-type": "text/html; charset=windows-1251" })
        .end(Buffer.from([letter++])),
    );

    await look();

    expect((await look()).findings).toMatchObject([{ detail: "Removed: а\nAdded: б" }]);
  });
});
