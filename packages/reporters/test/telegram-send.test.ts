import { methodOf } from "@watch/testing/telegram";
import { describe, expect, it } from "vitest";
import { createTelegramReporter } from "../src/index.js";
import { numberedLines, telegram, textsOf } from "./support/channels.js";

const THREE_PIECES = { markdown: numberedLines(400).join("\n") };

describe("send", () => {
  it("reaches chats, threads and channels, each once", async () => {
    const { fake, reporter } = await telegram({ recipients: " 7, -1001:42,@ops ,7," });

    await reporter.send({ markdown: "a" });

    expect(fake.messages.map(({ chatId, threadId }) => [chatId, threadId])).toEqual([
      ["7", undefined],
      ["-1001", 42],
      ["@ops", undefined],
    ]);
  });

  it("lets no bad recipient stop the others", async () => {
    const { fake, reporter } = await telegram({ recipients: ["8", "me", 7] }, { chats: [7] });

    expect(await reporter.send({ markdown: "a" })).toMatchObject({
      status: "partial",
      recipients: [
        { failure: { permanent: true, message: expect.stringContaining("chat not found") } },
        { failure: { permanent: true, message: expect.stringContaining("chat_id:thread_id") } },
        { recipient: "7", piecesSent: 1 },
      ],
    });
    expect(fake.requests).toHaveLength(2);
  });

  it("resumes each recipient where it stopped", async () => {
    const { fake, reporter, settings } = await telegram({ recipients: ["7", "8"], maxWaitMs: 0 });
    let stored = "";

    fake.failNext("drop", { after: 1, times: 2 });
    const first = await reporter.send(THREE_PIECES, {
      onProgress: (progress) => {
        stored = JSON.stringify(progress);
      },
    });
    await createTelegramReporter(settings).send(THREE_PIECES, { progress: JSON.parse(stored) });

    expect(first.notes).toEqual([expect.stringMatching(/^Note: 7 got only 1 of 3.*Do not send/)]);
    expect(fake.messages.map((message) => message.chatId).join("")).toBe("788877");
  });

  it("falls back to plain text for the rejected piece only, and says why", async () => {
    const { fake, reporter } = await telegram();

    fake.failNext({ status: 400 }, { after: 1 });
    const { status, notes } = await reporter.send(THREE_PIECES);

    expect(status).toBe("delivered");
    expect(fake.messages.map(({ html }) => html !== undefined)).toEqual([true, false, true]);
    expect(notes).toEqual([expect.stringMatching(/^Note: .*plain text.*can't parse entities/)]);
  });

  it("keeps addresses, and mentions nobody, in plain text", async () => {
    const { fake, reporter } = await telegram();

    fake.failNext({ status: 400 });
    await reporter.send({ markdown: "[log](https://x.test/1) @admin" });

    expect(textsOf(fake)[0]).toContain("log (https://x.test/1)");
    expect(fake.messages[0].mentions).toEqual([]);
  });

  it("follows a group that became a supergroup", async () => {
    const { fake, reporter } = await telegram({ recipients: ["-5"] });

    fake.migrate(-5, -1005);
    const { notes } = await reporter.send(THREE_PIECES);

    expect(fake.messages.map((message) => message.chatId)).toEqual(Array(3).fill("-1005"));
    expect(fake.requests).toHaveLength(4);
    expect(notes).toEqual([expect.stringContaining("-5 is now -1005")]);
  });

  it("pauses between pieces", async () => {
    const { reporter } = await telegram({ chunkPacingMs: 150 });
    const times: number[] = [];

    await reporter.send(THREE_PIECES, { onProgress: () => void times.push(performance.now()) });

    expect(times[2] - times[0]).toBeGreaterThan(280);
  });

  it("hands back the wait when a group's 20 messages a minute are used", async () => {
    const { reporter } = await telegram({ recipients: ["-5"], maxWaitMs: 0 }, { now: () => 0 });

    await reporter.send({ markdown: "**a**\n\n".repeat(3000) });
    const { recipients } = await reporter.send({ markdown: "a" });

    expect(recipients[0].failure).toMatchObject({ permanent: false, retryAfterMs: 60_000 });
  });

  it("accepts a token and an API root as people paste them", async () => {
    const { fake, settings } = await telegram();
    const pasted = { botToken: ` ${fake.botToken}\n`, apiRoot: `${fake.apiRoot}/` };
    const delivery = await createTelegramReporter({ ...settings, ...pasted }).send({
      markdown: "a",
    });

    expect(delivery.status).toBe("delivered");
  });

  it("refuses settings with nowhere to send", () => {
    expect(() => createTelegramReporter({ botToken: "1:a", recipients: " " })).toThrow(/recipient/);
  });
});

describe("check", () => {
  it("finds nothing wrong with good settings, and sends nothing", async () => {
    const { fake, reporter } = await telegram({ recipients: ["7", "-1001:42", "@ops"] });

    expect(await reporter.check()).toEqual([]);
    expect(fake.requests.map(methodOf).filter((method) => !method.startsWith("get"))).toEqual([]);
  });

  it("names a wrong token", async () => {
    const { reporter } = await telegram({ botToken: "1:wrong" });

    expect(await reporter.check()).toEqual([expect.stringMatching(/401.*BotFather/)]);
  });

  it("gives each problem with its remedy", async () => {
    const options = { recipients: ["8", "-5:42"], approvers: ["@ann"] };
    const { reporter } = await telegram(options, { chats: [-5] });

    expect(await reporter.check()).toEqual([
      expect.stringMatching(/@ann.*numeric id/),
      expect.stringMatching(/^Recipient 8: .*chat not found.*press Start/),
      expect.stringMatching(/^Recipient -5:42: .*no topics/),
    ]);
  });
});
