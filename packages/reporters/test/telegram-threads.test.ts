import { methodOf } from "@watch/testing/telegram";
import { describe, expect, it } from "vitest";
import { chartSvg } from "../src/chart/chart-svg.js";
import { numberedLines, telegram } from "./support/channels.js";
import { CHART } from "./support/chart.js";

const buttons = [[{ label: "Ack", data: "ack:1" }]];
const PAGE = { title: "Search is slow", markdown: "It takes **3 s**.", buttons, chart: CHART };

async function sendFirst(reporter, message) {
  const replyTo = {};

  await reporter.send(message, {
    onProgress: (_, { recipient, messageId }) =>
      void Object.assign(replyTo, { [recipient]: messageId }),
  });

  return replyTo;
}

describe("threads", () => {
  it("reply to each chat's own first message", async () => {
    const { fake, reporter } = await telegram({ recipients: ["7", "-1005:3", "@ops"] });

    await reporter.send({ markdown: "over" }, { replyTo: await sendFirst(reporter, PAGE) });

    expect(fake.messages.slice(3)).toMatchObject(
      fake.messages
        .slice(0, 3)
        .map(({ id, chatId, threadId }) => ({ chatId, threadId, replyTo: id })),
    );
  });

  it("do not reply to a stranger's message after a group has moved", async () => {
    const { fake, reporter } = await telegram({ recipients: ["-5"] });
    const replyTo = await sendFirst(reporter, { markdown: "down" });

    fake.migrate(-5, -1005);
    await reporter.send({ markdown: "over" }, { replyTo });

    expect(fake.messages[1]).toMatchObject({ chatId: "-1005", replyTo: undefined });
  });

  it("send to the General topic with no thread id", async () => {
    const { fake, reporter } = await telegram({ recipients: ["-1005:1"] });

    expect((await reporter.send({ markdown: "a" })).status).toBe("delivered");
    expect(fake.requests[0].body).not.toHaveProperty("message_thread_id");
  });
});

describe("a chart", () => {
  it("is one message with its text and buttons", async () => {
    const { fake, reporter } = await telegram();

    expect(await reporter.send(PAGE)).toMatchObject({ status: "delivered", notes: [] });
    expect(fake.messages).toMatchObject([
      { text: "Search is slow\n\nIt takes 3 s.", buttons: buttons[0], isSilent: false },
    ]);
    expect([16, 20].map((at) => fake.messages[0].png?.readUInt32BE(at))).toEqual([800, 400]);
  });

  it("draws its words with no font on the machine", async () => {
    const { fake, reporter } = await telegram();

    await reporter.send(PAGE);
    await reporter.send({ ...PAGE, chart: { ...CHART, title: "Another title" } });

    expect(fake.messages[0].png?.equals(fake.messages[1].png)).toBe(false);
  });

  it("follows a long text, without a sound", async () => {
    const { fake, reporter } = await telegram();

    await reporter.send({ ...PAGE, markdown: numberedLines(60).join("\n") });

    expect(fake.messages).toMatchObject([
      { png: undefined, buttons: buttons[0], isSilent: false },
      { png: expect.any(Buffer), replyTo: fake.messages[0].id, buttons: [], isSilent: true },
    ]);
  });

  it.each([
    ["has no points", { points: [] }, undefined],
    ["has an unknown time zone", { timeZone: "Mars/Base" }, undefined],
    ["is refused", {}, { status: 400, description: "not enough rights to send photos" }],
    ["is dropped", {}, "drop"],
  ])("that %s does not cost the page", async (_, flaw, fault) => {
    const { fake, reporter } = await telegram();

    fake.failWhen((request) => methodOf(request) === "sendPhoto" && fault);

    expect(await reporter.send({ ...PAGE, chart: { ...CHART, ...flaw } })).toMatchObject({
      status: "delivered",
      notes: [expect.stringContaining("the chart was left out")],
    });
    expect(fake.messages).toMatchObject([{ png: undefined, buttons: buttons[0] }]);
  });

  it("labels round values, and round times in the owner's zone", () => {
    const svg = chartSvg({ ...CHART, timeZone: "Asia/Kolkata" });

    expect([...svg.matchAll(/>([^<]+)<\/text>/g)].map(([, words]) => words).join("|")).toBe(
      "GET /search &lt;latency&gt; &amp; more|usual|0 s|1 s|2 s|3 s|14:00|15:00|16:00|deploy",
    );
  });
});
