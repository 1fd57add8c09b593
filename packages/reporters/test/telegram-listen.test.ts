import { methodOf } from "@watch/testing/telegram";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { ListenOptions } from "../src/index.js";
import { telegram } from "./support/channels.js";

const PATIENT = { timeout: 30_000 };

function listenTo(reporter, handlers: Partial<ListenOptions> = {}) {
  const controller = new AbortController();
  const spies = {
    onPress: vi.fn(async ({ data, by }) => `${data} by ${by}`),
    onCommand: vi.fn(async ({ name }) => `**${name}** is fine`),
    onTrouble: vi.fn(),
  };
  const ended = reporter.listen({ ...spies, ...handlers, signal: controller.signal });

  const stop = () => {
    controller.abort();

    return ended;
  };

  onTestFinished(stop);

  return { ...spies, stop };
}

describe("presses", () => {
  it("come from a private chat's recipient by default", async () => {
    const { fake, reporter } = await telegram();

    listenTo(reporter);
    await reporter.send({ markdown: "a", buttons: [[{ label: "Useful", data: "rate:1" }]] });

    expect(await fake.press("Useful")).toBe("rate:1 by 7");
  });

  it.each([
    ["a stranger's own chat", [], 9, 9],
    ["a group, with no approvers set", [], 7, -5],
    ["a group member who is no approver", [8], 9, -5],
    ["the recipient, once others are the approvers", [8], 7, 7],
    ["an approver in another group", [8], 8, -1006],
    ["an approver's unconfigured private chat", [8], 8, 8],
  ])("and commands are refused from %s", async (_, approvers, from, chatId) => {
    const { fake, reporter } = await telegram({ recipients: ["7", "-5"], approvers });
    const { onPress, onCommand } = listenTo(reporter);

    void fake.command("/status", { from, chatId });

    expect(await fake.pressData("approve:1", { from, chatId })).toMatch(/not an approver/);
    expect(onPress).not.toHaveBeenCalled();
    expect(onCommand).not.toHaveBeenCalled();
    expect(fake.messages).toEqual([]);
  });

  it.each([-5, "@ops"])("are taken from an approver in %s", async (chatId) => {
    const { fake, reporter } = await telegram({ recipients: ["-5", "@OPS"], approvers: [8] });

    listenTo(reporter);

    expect(await fake.pressData("a", { from: 8, chatId })).toBe("a by 8");
  });

  it("are taken in a group that migrated before this process began", async () => {
    const { fake, reporter } = await telegram({ recipients: ["-5"], approvers: [8] });

    fake.migrate(-5, -1005);
    listenTo(reporter);

    expect(await fake.pressData("a", { from: 8, chatId: -1005 })).toBe("a by 8");
  });

  it("made while nobody listened are handled in order, and answered by replies", async () => {
    const { fake, reporter } = await telegram();
    const answers = ["reject", "approve"].map((data) =>
      fake.pressData(data, { chatId: 7, stale: true }),
    );

    listenTo(reporter);
    await Promise.all(answers);

    expect(fake.answers).toEqual([
      { text: "reject by 7", shownAs: "reply" },
      { text: "approve by 7", shownAs: "reply" },
    ]);
  });

  it("get a long answer whole, as plain text in their thread", async () => {
    const { fake, reporter } = await telegram({ recipients: ["-1001:42"], approvers: [8] });
    const answer = "**<b>".repeat(100);

    listenTo(reporter, { onPress: async () => answer });
    await reporter.send({ markdown: "a", buttons: [[{ label: "Go", data: "go" }]] });

    expect(await fake.press("Go", { from: 8 })).toBe(answer);
    expect(fake.messages[1]).toMatchObject({ threadId: 42, entities: [] });
  });

  it("that take long hold up nothing, and are answered when done", async () => {
    const { fake, reporter } = await telegram();
    let finish = (_: string) => {};

    listenTo(reporter, { onPress: () => new Promise((resolve) => (finish = resolve)) });
    const answer = fake.pressData("approve", { chatId: 7 });

    await fake.command("/status", { chatId: 7 });
    finish("Done.");

    expect(await answer).toBe("Done.");
  });

  it("whose handler throws get an answer without the error's text", async () => {
    const { fake, reporter } = await telegram();

    listenTo(reporter, { onPress: () => Promise.reject(new Error("postgres://a:b@c")) });

    expect(await fake.pressData("a", { chatId: 7 })).toMatch(/^That ended in an error[^:]*$/);
  });

  it("are each confirmed before the next is handled, so a crash repeats at most one", async () => {
    const { fake, reporter } = await telegram();
    const answers = ["a", "b", "c"].map((data) => fake.pressData(data, { chatId: 7 }));
    const confirmedBelow = [];

    listenTo(reporter, {
      onPress: async () => {
        const polls = fake.requests.filter((request) => methodOf(request) === "getUpdates");

        confirmedBelow.push(polls.at(-1).body.offset);

        return "done";
      },
    });
    await Promise.all(answers);

    expect(confirmedBelow).toEqual([undefined, 2, 3]);
  });

  it("are not handled again after a restart", async () => {
    const { fake, reporter } = await telegram();
    const first = listenTo(reporter, {
      onPress: () => {
        void first.stop();

        return new Promise(() => {});
      },
    });

    void fake.pressData("old", { chatId: 7 });
    await vi.waitFor(() => expect(fake.requests.at(-1)?.body.offset).toBe(2), PATIENT);

    const { onPress } = listenTo(reporter);
    await fake.pressData("new", { chatId: 7 });

    expect(onPress.mock.calls).toEqual([[{ data: "new", by: "7" }]]);
  });
});

it("answers its own commands in markdown, and ignores the rest", async () => {
  const { fake, reporter } = await telegram();
  const { onCommand } = listenTo(reporter);

  for (const text of ["hello", "/var/log is full", "/status@other_bot"]) {
    void fake.command(text, { chatId: 7 });
  }

  await fake.command("/Status@watch_test_bot now", { chatId: 7 });

  expect(onCommand.mock.calls).toMatchObject([[{ name: "status", by: "7", text: "now" }]]);
  expect(fake.messages).toMatchObject([{ html: "<b>status</b> is fine" }]);
});

it("takes a command after its own name for a command", async () => {
  const { fake, reporter } = await telegram();
  const { onCommand } = listenTo(reporter);

  await fake.command("@watch_test_bot /quiet 30m", { chatId: 7 });

  expect(onCommand.mock.calls).toMatchObject([[{ name: "quiet", text: "30m" }]]);
});

describe("trouble", () => {
  it.each([
    [{ status: 409 }, /another program is polling/],
    [{ status: 409, description: "Conflict: webhook is active" }, /deleteWebhook/],
    [{ status: 401, echoPath: true }, /401: Unauthorized at \/bot\[redacted\]\/getUpdates/],
    ["drop" as const, /could not be reached/],
  ])("%j is explained once, stops no report, and ends", async (fault, explanation) => {
    const { fake, reporter } = await telegram({}, { maxPollMs: 20 });

    fake.failWhen((request) => methodOf(request) === "getUpdates" && fault);
    const { onTrouble } = listenTo(reporter);

    await vi.waitFor(() => expect(fake.requests.length).toBeGreaterThan(1), PATIENT);
    expect((await reporter.send({ markdown: "a" })).status).toBe("delivered");

    fake.recover();
    await fake.pressData("a", { chatId: 7 });

    expect(onTrouble.mock.calls).toEqual([[expect.stringMatching(explanation)], [undefined]]);
  });

  it("is not made of an abort, which ends a poll that would never return", async () => {
    const { fake, reporter } = await telegram();

    fake.failWhen(() => "hang");
    const { stop, onTrouble } = listenTo(reporter);

    await vi.waitFor(() => expect(fake.requests).toHaveLength(1), PATIENT);
    void stop().then(() => onTrouble("ended"));

    await vi.waitFor(() => expect(onTrouble.mock.calls).toEqual([["ended"]]), PATIENT);
  });
});

describe("questions", () => {
  const echo = () => vi.fn(async ({ text }) => `You said: ${text}`);

  it("come with the id of the message that they reply to", async () => {
    const { fake, reporter } = await telegram();
    const [onMessage, onProgress] = [echo(), vi.fn()];
    const { onCommand } = listenTo(reporter, { onMessage });

    await reporter.send({ markdown: "down" }, { onProgress });

    const [replyTo] = fake.messages;
    const origin = { by: "7", isStale: false, replyTo: onProgress.mock.calls[0][1].messageId };

    expect(await fake.command("why?", { chatId: 7, replyTo })).toBe("You said: why?");
    await fake.command("/Quiet  30m ", { chatId: 7, replyTo });

    expect(onMessage.mock.calls).toMatchObject([[origin]]);
    expect(onCommand.mock.calls).toMatchObject([[{ ...origin, name: "quiet", text: "30m" }]]);
  });

  it("count in a group only as an approver's reply or mention", async () => {
    const { fake, reporter } = await telegram({ recipients: ["-1005:3"], approvers: [8] });
    const onMessage = echo();
    const say = (text, options = {}) =>
      fake.command(text, { chatId: -1005, from: 8, threadId: 3, ...options });

    listenTo(reporter, { onMessage });
    void say("lunch?");
    void say("yes", { replyTo: { id: 1, from: 9 } });
    void say("@watch_test_bot2 hello, a@watch_test_bot");
    void say("@watch_test_bot hello", { from: 9 });
    void say("hello", { chatId: 9, from: 9, threadId: undefined });

    expect(await say("@Watch_Test_Bot, is it up?")).toBe("You said: is it up?");
    expect(await say("and now?", { replyTo: { id: 1 } })).toBe("You said: and now?");
    expect(onMessage).toHaveBeenCalledTimes(2);
    expect(fake.messages.map(({ threadId }) => threadId)).toEqual([3, 3]);
  });

  it("show typing and hold up no press, and can be answered later", async () => {
    const { fake, reporter } = await telegram({ recipients: ["7", "8"] });
    const onMessage = vi.fn(() => new Promise(() => {}));

    listenTo(reporter, { onMessage });

    const answer = fake.command("why?", { chatId: 8 });
    const settled = vi.fn();

    void answer.then(settled);

    expect(await fake.pressData("ack:1", { chatId: 7 })).toBe("ack:1 by 7");
    await vi.waitFor(() =>
      expect(fake.requests.map(({ body }) => body)).toContainEqual({
        chat_id: "8",
        action: "typing",
      }),
    );
    expect(settled).not.toHaveBeenCalled();

    await reporter.send({ markdown: "Because.", answers: onMessage.mock.calls[0][0] });

    expect(await answer).toBe("Because.");
    expect(fake.messages).toMatchObject([{ chatId: "8" }]);
  });

  it("are marked when they waited long for a listener", async () => {
    const { fake, reporter } = await telegram();

    listenTo(reporter, { onMessage: async ({ isStale }) => `stale: ${isStale}` });

    expect(await fake.command("hi", { chatId: 7, ageSeconds: 3600 })).toBe("stale: true");
  });
});
