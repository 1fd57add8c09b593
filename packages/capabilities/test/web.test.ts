import { execFileSync } from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpsServer } from "node:https";
import { createServer as createTcpServer, isIP } from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { serveOnLoopback } from "@watch/testing/loopback";
import { scratchDir } from "@watch/testing/scratch";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { createMask } from "../src/index.js";
import { createCaller } from "./support/caller.js";

const SECRET = "plum-otter-4471";
const DAY_MS = 86_400_000;

// Every URL below leads to a test's own server. Should pinning break, no real lookup follows.
beforeEach(() => {
  const { lookup } = dns;

  vi.spyOn(dns, "lookup").mockImplementation((host, ...rest) =>
    isIP(host) ? lookup(host, ...rest) : rest.at(-1)(new Error(`unpinned lookup of ${host}`)),
  );
});

afterEach(() => vi.restoreAllMocks());

async function site(respond = (_request, response) => response.end("hello")) {
  const requests = [];
  const server = await serveOnLoopback((request, response) => {
    requests.push(request);
    respond(request, response);
  });

  onTestFinished(() => server.close());

  return { ...server, requests, named: `http://shop.test:${server.port}` };
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());

  return server.address().port;
}

const replying = (status, headers, body) => (_request, response) =>
  response.writeHead(status, headers).end(body);

function caller({ fetch, signal, ...options } = {}) {
  const resolve = vi.fn(async () => ["127.0.0.1"]);
  const mask = createMask({ secrets: [SECRET] });
  const fetchOptions = { resolve, allowHosts: ["shop.test"], ...fetch };

  return { resolve, ...createCaller({ mask, fetch: fetchOptions, ...options }, signal) };
}

describe.each(["fetch", "http_check"])("the guard of %s", (name) => {
  it.each(["127.0.0.1", "127.1", "0x7f000001", "2130706433", "[::ffff:127.0.0.1]", "inner.test"])(
    "refuses loopback spelled %s, and calls it no look",
    async (host) => {
      const { port, requests } = await site();
      const { call, looks } = caller();

      await expect(call(name, `http://${host}:${port}/`)).rejects.toThrow("fetch.allow_hosts");
      expect([requests, looks]).toEqual([[], []]);
    },
  );

  it("connects to the address that it checked, asking once", async () => {
    const { named, port, requests } = await site();
    const { call, resolve } = caller();

    await call(name, `${named}/up?a=1#top`);

    expect(resolve.mock.calls).toEqual([["shop.test"]]);
    expect(requests).toMatchObject([{ url: "/up?a=1", headers: { host: `shop.test:${port}` } }]);
  });

  it("checks every hop", async () => {
    const inner = await site();
    const outer = await site(replying(302, { location: inner.named }));
    const { call } = caller({ fetch: { allowHosts: [`shop.test:${outer.port}`] } });

    await expect(call(name, outer.named)).rejects.toThrow(/after a redirect.*private/);
    expect(inner.requests).toEqual([]);
  });

  it("keeps to only_hosts through redirects, without looking other names up", async () => {
    const inner = await site();
    const outer = await site(replying(301, { location: `http://other.test:${inner.port}` }));
    const { call, resolve } = caller({
      fetch: { onlyHosts: ["shop.test"], allowHosts: ["shop.test", "other.test"] },
    });

    await expect(call(name, outer.named)).rejects.toThrow("Use only: shop.test");
    expect(resolve.mock.calls).toEqual([["shop.test"]]);
  });

  it.each([
    `http://shop.test:PORT/?k=${SECRET}`,
    "http://shop.test:PORT/%70lum-otter-4471",
    "http://shop.test:PORT/plum-ot\tter-4471",
    `http://${SECRET}.test:PORT/`,
    "http://admin:word@shop.test:PORT/",
    "ftp://shop.test:PORT/",
    "shop.test:PORT",
  ])("refuses %s before any lookup", async (url) => {
    const { port } = await site();
    const { call, resolve } = caller();

    await expect(call(name, url.replace("PORT", port))).rejects.toSatisfy(
      ({ message }) => message.includes("URL") && !message.includes(SECRET),
    );
    expect(resolve).not.toHaveBeenCalled();
  });

  it("stops when its run does, and calls that no look", async () => {
    const controller = new AbortController();
    const { named } = await site(() => controller.abort(new Error("stopped")));
    const { call, looks } = caller({ signal: controller.signal });

    await expect(call(name, named)).rejects.toThrow("stopped");
    expect(looks).toEqual([]);
  });
});

describe("fetch", () => {
  it("returns the masked body", async () => {
    const { named } = await site(replying(200, {}, `olá ${SECRET}`));
    const { call, looks } = caller();

    expect(await call("fetch", named)).toBe("olá [masked]");
    expect(looks).toEqual([{ source: `${named}/` }]);
  });

  it("gives a page's readable text", async () => {
    const html = `<style>p{}</style><script>run()</script><h1>Key plum&#45;otter-4471</h1>
      <p>Fish &amp; <a href="/chips">chips</a></p><table><tr><td>db<td>down<tr><td>api<td>up</table>`;
    const { named } = await site(replying(200, { "content-type": "text/html" }, html));

    expect(await caller().call("fetch", named, { as: "text" })).toMatch(
      /^Key \[masked\]\s+Fish & chips \[\/chips\]\s+db \| down \|\s+api \| up \| $/,
    );
  });

  it("survives a page of endless nesting", async () => {
    const html = `<p>top</p>${"<b>".repeat(300_000)}`;
    const { named } = await site(replying(200, { "content-type": "text/html" }, html));

    expect(await caller().call("fetch", named, "text")).toContain("[truncated");
  });

  it.each([
    ["gzip", gzipSync],
    ["br", brotliCompressSync],
  ])("applies the cap after undoing %s", async (encoding, compress) => {
    const body = compress("é".repeat(500_000));
    const { named } = await site(replying(200, { "content-encoding": encoding }, body));
    const text = await caller({ limits: { fetchBytes: 101 } }).call("fetch", named);

    expect(text).toBe(`${"é".repeat(50)}\n… [truncated: only the first 100 bytes are shown]`);
  });

  it("stops reading an endless body, and cuts no secret in half", async () => {
    const { named } = await site((_request, response) => {
      const pour = () => response.write(`${SECRET} `.repeat(10_000));

      response.on("drain", pour);
      pour();
    });
    const text = await caller({ limits: { fetchBytes: 100_005 } }).call("fetch", named);

    expect(text).toContain("[truncated");
    expect(text).not.toMatch(/plu|otter/);
  });

  it("gives up on a body that drips", async () => {
    const { named } = await site((_request, response) => {
      const timer = setInterval(() => response.write("."), 20);

      response.on("close", () => clearInterval(timer));
    });
    const { call, looks } = caller({ limits: { webTimeoutMs: 300 } });

    await expect(call("fetch", named)).rejects.toThrow("timed out after 0.3 s");
    expect(looks[0].failure).toContain("timed out");
  });

  it.each([
    [replying(503, {}, `db down ${SECRET}`), "HTTP 503. db down [masked]", 1],
    [replying(200, { "content-encoding": "gzip" }, "plain"), "could not be read", 1],
    [replying(404, {}, ""), "HTTP 404", 0],
    [replying(200, { "content-type": "image/png" }, "x"), "Use http_check", 0],
  ])("tells a failed look from a wrong guess (%#)", async (respond, message, failedLooks) => {
    const { call, looks } = caller();

    await expect(call("fetch", (await site(respond)).named)).rejects.toThrow(message);
    expect(looks).toHaveLength(failedLooks);
    expect(looks.every(({ failure }) => failure)).toBe(true);
  });
});

describe("http_check", () => {
  it("follows redirects, and does not wait for the body", async () => {
    const { named } = await site(({ url }, response) =>
      url === "/" ? response.writeHead(308, { location: "/home" }).end() : response.write("…"),
    );

    expect(await caller().call("http_check", named)).toEqual({
      url: `${named}/`,
      ok: true,
      status: 200,
      latency_ms: expect.any(Number),
      redirects: 1,
      final_url: `${named}/home`,
    });
  });

  it.each([
    ["an error status", replying(502, {}), {}, "HTTP 502"],
    ["a redirect loop", replying(302, { location: "/" }), {}, "more than 10 redirects"],
    ["a dropped connection", (request) => request.socket.destroy(), {}, "closed"],
    ["silence", () => {}, { limits: { webTimeoutMs: 200 } }, "timed out"],
    ["an unknown name", undefined, { fetch: { resolve: async () => [] } }, "has no address"],
    [
      "a stuck resolver",
      undefined,
      { fetch: { resolve: () => new Promise(() => {}) }, limits: { webTimeoutMs: 100 } },
      "timed out",
    ],
  ])("takes %s as a result and a successful look", async (_name, respond, options, error) => {
    const { named } = await site(respond);
    const { call, looks } = caller(options);

    expect(await call("http_check", named)).toMatchObject({
      ok: false,
      error: expect.stringContaining(error),
    });
    expect(looks).toEqual([{ source: `${named}/` }]);
  });

  it("times out in a TLS handshake that is never answered", async () => {
    const port = await listen(createTcpServer((socket) => socket.resume()));
    const { call } = caller({ limits: { webTimeoutMs: 200 } });

    const result = await call("http_check", `https://shop.test:${port}`);

    expect(result).toMatchObject({ error: expect.stringContaining("timed out"), timed_out: true });
    expect(result.latency_ms).toBeGreaterThan(190);
  });
});

describe("a working site", () => {
  it("may be expected to redirect", async () => {
    const { named, requests } = await site(replying(301, { location: "http://closed.test/" }));
    const { call } = caller({ fetch: { onlyHosts: ["shop.test"] } });

    expect(await call("http_check", named, { status: 301 })).toMatchObject({
      ok: true,
      status: 301,
    });
    expect(requests).toHaveLength(1);
    expect(await call("http_check", (await site()).named, { status: 301 })).toMatchObject({
      ok: false,
      error: "HTTP 200",
    });
  });

  it("gets its cookie back after a redirect, which no other host or later call does", async () => {
    const other = await site();
    const { named, requests } = await site(({ headers }, response) =>
      response
        .writeHead(302, {
          "set-cookie": "seen=1; Path=/; HttpOnly",
          location: headers.cookie ? `http://other.test:${other.port}` : "/",
        })
        .end(),
    );
    const { call } = caller({ fetch: { allowHosts: ["shop.test", "other.test"] } });

    expect(await call("http_check", named)).toMatchObject({ ok: true, redirects: 2 });
    expect(await call("fetch", named)).toBe("hello");
    expect(requests.map(({ headers }) => headers.cookie ?? "")).toEqual([
      "",
      "seen=1",
      "",
      "seen=1",
    ]);
    expect(other.requests.map(({ headers }) => headers.cookie ?? "")).toEqual(["", ""]);
  });

  it.each([
    ["20 KB of headers", `Content-Security-Policy: ${"a".repeat(20_000)}`],
    ["a control byte in a cookie", "Set-Cookie: id=a\x01b"],
  ])("may send %s", async (_name, header) => {
    const answer = (socket, request) =>
      socket.end(
        request.includes("GET /caf%C3%A9 ")
          ? `HTTP/1.1 200 OK\r\n${header}\r\n\r\nhello`
          : `HTTP/1.1 302 Found\r\n${header}\r\nLocation: /café\r\n\r\n`,
      );
    const port = await listen(
      createTcpServer((socket) => socket.once("data", (request) => answer(socket, request))),
    );

    expect(await caller().call("fetch", `http://shop.test:${port}`)).toBe("hello");
  });

  it.each([
    ["text/html; charset=ISO-8859-1", "m\xf6glich", "möglich"],
    ['text/plain; charset="windows-1251"', "\xf6\xe5\xed\xe0", "цена"],
    ["text/html", "<meta charset=windows-1251>\xf6\xe5\xed\xe0", "цена"],
    ["text/html; charset=nonsense", "m\xc3\xb6glich", "möglich"],
  ])("is read in the charset that it declares (%s)", async (type, bytes, text) => {
    const { named } = await site(
      replying(200, { "content-type": type }, Buffer.from(bytes, "latin1")),
    );
    const { call } = caller();

    expect(await call("fetch", named)).toContain(text);
    expect(await call("http_check", named, { contains: text })).toMatchObject({ found: true });
  });

  it("cannot be searched for a secret", async () => {
    const { named } = await site(replying(200, {}, SECRET));

    expect(await caller().call("http_check", named, { contains: "plum" })).toMatchObject({
      ok: true,
      found: false,
    });
  });
});

describe("certificates", () => {
  it("gives the first to end in the whole chain, and its length of life", async () => {
    const cwd = scratchDir();
    const read = (name) => readFileSync(join(cwd, name), "utf8");
    const { connect } = tls;

    for (const [name, days, issuer] of [
      ["root", 900],
      ["middle", 5, "root"],
      ["shop.test", 80, "middle"],
    ]) {
      const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days ${days} -subj /CN=${name} -keyout ${name}.key -out ${name}`;
      const signer = issuer ? ["-CA", issuer, "-CAkey", `${issuer}.key`] : [];

      execFileSync("openssl", [...command.split(" "), ...signer], { cwd, stdio: "ignore" });
    }

    vi.spyOn(tls, "connect").mockImplementation((options) =>
      connect({ ...options, ca: read("root") }),
    );

    const credentials = { key: read("shop.test.key"), cert: read("shop.test") + read("middle") };
    const port = await listen(createHttpsServer(credentials, replying(200, {})));

    expect(await caller().call("http_check", `https://shop.test:${port}`)).toMatchObject({
      ok: true,
      cert_days_left: 4,
      cert_lifetime_days: 5,
      cert_name: "middle",
      cert_is_issuer: true,
    });
  });

  /** A site whose certificate for shop.test lasts 30 days. */
  async function secureSite({ isTrusted }) {
    const cwd = scratchDir();
    const command =
      "req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=shop.test -keyout key -out cert";

    execFileSync("openssl", command.split(" "), { cwd, stdio: "ignore" });

    const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
    const onRequest = vi.fn(replying(200, {}, "hello"));
    const { connect } = tls;

    if (isTrusted) {
      vi.spyOn(tls, "connect").mockImplementation((options) => connect({ ...options, ca: cert }));
    }

    return { onRequest, port: await listen(createHttpsServer({ key, cert }, onRequest)) };
  }

  it("counts the days left", async () => {
    const { port } = await secureSite({ isTrusted: true });
    const { call } = caller({ now: () => Date.now() + 9.5 * DAY_MS });
    const url = `https://shop.test:${port}`;

    expect(await call("http_check", url)).toMatchObject({ ok: true, cert_days_left: 20 });
    expect(await call("fetch", url)).toBe("hello");
  });

  it.each([
    ["shop.test", false, "SELF_SIGNED"],
    ["other.test", true, "ALTNAME_INVALID"],
  ])("sends nothing to %s past a bad one, yet reads its date", async (host, isTrusted, reason) => {
    const { port, onRequest } = await secureSite({ isTrusted });
    const { call } = caller({ fetch: { allowHosts: [host] } });
    const url = `https://${host}:${port}`;

    expect(await call("http_check", url)).toMatchObject({ ok: false, cert_days_left: 29 });
    await expect(call("fetch", url)).rejects.toThrow(reason);
    expect(onRequest).not.toHaveBeenCalled();
  });
});
