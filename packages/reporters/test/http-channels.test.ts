import { json } from "node:stream/consumers";
import { serveOnLoopback } from "@watch/testing/loopback";
import { describe, expect, it, onTestFinished } from "vitest";
import {
  createNtfyReporter,
  createSlackReporter,
  createTelegramReporter,
  createWebhookReporter,
} from "../src/index.js";
import { ntfy, numberedLines, slack, textsOf } from "./support/channels.js";

const EXHIBIT = { title: "Plan 1", text: "rm *.tmp *.bak ```\u202e" };
const SHOWN = "rm *.tmp *.bak ```⟨U+202E⟩";

async function receiver(answer = (_request, response) => response.end()) {
  const received: { headers: object; body: unknown }[] = [];
  const server = await serveOnLoopback(async (request, response) => {
    received.push({ headers: request.headers, body: await json(request) });
    answer(request, response);
  });

  onTestFinished(server.close);

  return { received, ...server };
}

describe("slack", () => {
  it("keeps mentions and stars as text, and links as links", async () => {
    const { fake, reporter } = await slack();

    await reporter.send({ markdown: "<!channel> <@U1> @here \\*a\\* [log](https://x.test/1)" });

    expect(fake.messages).toMatchObject([
      { text: "<!channel> <@U1> @here *a* log", mentions: [], links: ["https://x.test/1"] },
    ]);
  });

  it("gives a header to the exhibit alone, at one message a second", async () => {
    const { fake, reporter } = await slack({}, { now: () => performance.now() });

    await reporter.send({ title: "ops", markdown: "# Plan 1", exhibit: EXHIBIT });

    expect(textsOf(fake)).toEqual(["ops\n■ Plan 1", `ops\nPlan 1\n${SHOWN}`]);
    expect(fake.messages.map(({ blocks }) => blocks[1].type)).toEqual(["rich_text", "header"]);
  });

  it("drops the formatting of a piece whose blocks are refused", async () => {
    const { fake, reporter } = await slack();

    fake.failNext({ status: 400, description: "invalid_blocks" });
    const { notes } = await reporter.send({ markdown: "[log](https://x.test/1)" });

    expect(textsOf(fake)).toEqual(["log (https://x.test/1)"]);
    expect(notes).toEqual([expect.stringMatching(/^Note: .*invalid_blocks/)]);
  });

  it("tells a dead webhook in its check", async () => {
    const { fake, reporter } = await slack();

    fake.failNext({ status: 410 });

    expect(await reporter.check?.()).toEqual([expect.stringMatching(/archived.*new incoming/)]);
  });
});

describe("ntfy", () => {
  it("carries the title and urgency in the body of every piece", async () => {
    const { fake, reporter } = await ntfy();
    const markdown = numberedLines(200).join("\n");

    await reporter.send({ title: "é\r\nX-Email: a", markdown, urgent: true, exhibit: EXHIBIT });

    expect(fake.messages).toMatchObject([
      { title: "é X-Email: a", priority: 4 },
      { title: "é X-Email: a", priority: 4 },
      { title: "é X-Email: a — Plan 1", text: SHOWN },
    ]);
    expect(JSON.stringify(fake.requests.map((request) => request.headers))).not.toMatch(/email/i);
  });

  it("tells a wrong token in its check", async () => {
    const { reporter } = await ntfy({ token: "tk_wrong" });

    expect(await reporter.check?.()).toEqual([expect.stringMatching(/401.*token/)]);
  });

  it("needs a topic", () => {
    expect(() => createNtfyReporter({ url: "http://127.0.0.1/" })).toThrow(/end in a topic/);
  });
});

describe("webhook", () => {
  it("posts one document, with the owner's headers and the address's login", async () => {
    const { received, port } = await receiver();
    const url = `http://ann:p%40ss@127.0.0.1:${port}/hook`;
    const reporter = createWebhookReporter({ url, headers: { "X-Key": "k" } });
    const incident = { id: "a1", state: "open", update: "opened" };
    const message = { title: "ops", markdown: "**a**", urgent: true, data: { run: [1] }, incident };

    const delivery = await reporter.send({ ...message, exhibit: EXHIBIT });

    expect(delivery.recipients).toEqual([
      { recipient: `127.0.0.1:${port}`, piecesSent: 1, piecesTotal: 1 },
    ]);
    expect(received).toEqual([
      {
        headers: expect.objectContaining({
          "x-key": "k",
          authorization: `Basic ${btoa("ann:p@ss")}`,
        }),
        body: { ...message, exhibit: { title: "Plan 1", text: SHOWN } },
      },
    ]);
  });

  it("cuts markdown at 64 KB", async () => {
    const { received, url } = await receiver();
    const { notes } = await createWebhookReporter({ url }).send({ markdown: "a".repeat(65_540) });

    expect(received[0].body).toMatchObject({
      markdown: `${"a".repeat(65_536)}\n[truncated 4 bytes]`,
    });
    expect(notes).toHaveLength(1);
  });

  it("follows no redirect", async () => {
    const { received, url } = await receiver((_, response) =>
      response.writeHead(307, { location: "/elsewhere" }).end(),
    );
    const { recipients } = await createWebhookReporter({ url }).send({ markdown: "a" });

    expect(recipients[0].failure).toMatchObject({ permanent: true });
    expect(received).toHaveLength(1);
  });

  it("hides an echoed path, query and header, however they are spelled", async () => {
    const { url } = await receiver((request, response) => {
      const echo = `${request.url} ${decodeURIComponent(request.url)} ${request.headers["x-key"]}`;

      response
        .writeHead(403)
        .end(`${echo} ${echo.replaceAll("/", "\\/")} ${encodeURIComponent(echo)}`);
    });
    const reporter = createWebhookReporter({
      url: `${url}/hooks/plum-in-the-path/run?key=plum%20query`,
      headers: { "X-Key": "Key plum/header+1" },
    });

    expect(JSON.stringify(await reporter.send({ markdown: "a" }))).not.toContain("plum");
  });

  it("reads a Retry-After that is a date", async () => {
    const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
    const { url } = await receiver((_, response) =>
      response.writeHead(503, { "retry-after": inAnHour }).end(),
    );
    const { recipients } = await createWebhookReporter({ url }).send({ markdown: "a" });

    expect(recipients[0].failure?.retryAfterMs).toBeGreaterThan(3_000_000);
  });
});

it("quotes no part of a proxy's error page in place of Telegram's answer", async () => {
  const { url } = await receiver((request, response) => response.writeHead(502).end(request.url));
  const options = { botToken: "1:plum-otter", recipients: [7], apiRoot: url, maxWaitMs: 0 };
  const { recipients } = await createTelegramReporter(options).send({ markdown: "a" });

  expect(recipients[0].failure).toEqual({
    message: "Telegram could not be reached: the answer did not come from the Bot API",
    permanent: false,
  });
});

it.each([
  () => createSlackReporter({ webhookUrl: "hooks.example.test/plum" }),
  () => createWebhookReporter({ url: "file:///plum" }),
  () => createWebhookReporter({ url: "http://127.0.0.1/", headers: { key: "plum\nb" } }),
])("refuses a malformed setting without repeating it (%#)", (create) => {
  expect(create).toThrow(TypeError);
  expect(create).not.toThrow(/plum/);
});
