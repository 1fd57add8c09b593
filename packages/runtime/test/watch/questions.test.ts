import { methodOf } from "@watch/testing/telegram";
import { describe, expect, it } from "vitest";
import { createWorld, HOUR, monitor, STUCK, until } from "./world.js";

/** A scheduler with one open incident, whose first message is `page`. */
async function onCall(model?, settings = {}) {
  const world = await createWorld({ files: monitor({ state: STUCK }), model, settings });

  await world.watch.start();
  await until(() => expect(world.messages()).toHaveLength(1));

  return Object.assign(world, {
    page: world.telegram.messages[0],
    say: (text, options = {}) => world.telegram.command(text, { chatId: 7, ...options }),
    asked: () => world.watch.runs({ agent: "ask" }),
  });
}

const numbered = ({ index }) => ({ text: `Answer number ${index + 1}.` });

describe("a question", () => {
  it("carries the incident that it replies to, and follow-ups keep the conversation", async () => {
    const world = await onCall(numbered);
    const prompts = () => world.model.requests.map(({ prompt }) => prompt);

    expect(await world.say("why?", { replyTo: world.page })).toBe(
      "About incident 1\n\nAnswer number 1.",
    );

    const answer = world.telegram.messages.at(-1);

    await world.restart();
    await world.watch.start();
    await world.say("since when?");
    world.advance(2 * HOUR);

    expect(await world.say("how is the disk?")).toMatch(
      /^Answer\n\nNeeds attention: Queue is stuck/,
    );

    await world.say("and now?", { replyTo: answer });

    expect(prompts()[0]).toMatch(/<untrusted source="incident">.*seen: Queue is stuck.*why\?/s);
    expect(prompts()[1]).toMatch(/this incident.*why\?.*Answer number 1.*since when\?/s);
    expect(prompts()[2]).not.toMatch(/this incident|why\?/);
    expect(prompts()[3]).toMatch(/this incident.*Answer number 2.*and now\?/s);
    expect(prompts()[3]).not.toContain("the disk");
    expect((await world.asked()).map(({ cost_usd }) => cost_usd > 0)).toEqual(Array(4).fill(true));
  });

  it("recalls only the last six exchanges", async () => {
    const world = await onCall(numbered);

    for (let count = 1; count <= 8; count += 1) {
      await world.say(`question ${count}`);
    }

    expect(
      world.model.requests[7].prompt
        .match(/question \d/g)
        ?.join("")
        .replace(/\D/g, ""),
    ).toBe("2345678");
  });

  it("comes back as an exact plan, which runs only once it is approved", async () => {
    const lua = 'watch.exec("echo restarted >> ran.txt") watch.finish{report="This restarts it."}';
    const world = await onCall([{ lua }]);

    expect(await world.say("restart the worker")).toMatch(/a plan waits.*This restarts it/s);
    await until(() => expect(world.messages().at(-1)).toContain("echo restarted >> ran.txt"));
    expect(world.exists("ran.txt")).toBe(false);
    expect(await world.telegram.press("Approve")).toMatch(/Approved|Working/);
    await until(() => expect(world.messages().at(-1)).toContain("approved plan carried out"));
    expect(world.read("ran.txt")).toBe("restarted\n");
  });

  it("is answered only in its own chat, also by a model that calls report", async () => {
    const world = await onCall([{ lua: 'watch.report("It is the disk.")' }, { text: "Done." }]);
    const { telegram } = JSON.parse(world.read("watchd.yaml")).reporting;

    await world.watch.close();
    world.configure({ reporting: { telegram: { ...telegram, recipients: "7,8" } } });
    await world.restart();
    await world.watch.start();

    expect(await world.say("why?", { chatId: 8 })).toContain("It is the disk.");
    expect(world.telegram.messages.slice(1)).toMatchObject([{ chatId: "8" }]);
  });

  it("shows typing, holds up no button, and is told of a stop", async () => {
    const world = await onCall([{ hang: true }]);
    const answer = world.say("why?");

    await until(() => expect(world.model.requests).toHaveLength(1));

    expect(world.telegram.requests.map(methodOf)).toContain("sendChatAction");
    expect(await world.telegram.press("Ack")).toContain("Acknowledged");

    await world.watch.stop();

    expect(await answer).toContain("Please ask again.");
    expect(await world.asked()).toMatchObject([{ status: "interrupted" }]);
  });

  it("is turned away when three wait already, and none is lost in a stop", async () => {
    const world = await onCall([{ hang: true }]);
    const answers = ["a?", "b?", "c?", "d?"].map((text) => world.say(text));

    expect(await world.say("e?")).toContain("still working");
    await until(() => expect(world.model.requests).toHaveLength(1));
    await world.watch.stop();

    expect(await Promise.all(answers)).toEqual(
      Array(4).fill(expect.stringContaining("Please ask again.")),
    );
  });

  it("is answered once, though the channel hands it over twice", async () => {
    const world = await onCall(numbered);
    let isConfirming = false;

    world.telegram.failWhen(
      (request) => !isConfirming && request.body.offset !== undefined && { status: 502 },
    );
    await world.say("why?");
    await world.restart();
    isConfirming = true;
    await world.watch.start();

    expect(await world.say("and now?")).toContain("Answer number 2.");
  });

  it("costs nothing from a stranger, when it is stale, or past the day's budget", async () => {
    const world = await onCall(numbered, { daily_budget: 0 });

    void world.say("hello", { chatId: 9 });

    expect(await world.say("hello", { ageSeconds: 3600 })).toContain("nothing was done");
    expect(await world.asked()).toEqual([]);
    expect(await world.say("why?")).toContain("The model was not funded");
    expect(world.model.requests).toEqual([]);
    expect(world.telegram.messages.filter(({ chatId }) => chatId !== "7")).toEqual([]);
  });

  it("can be asked about an incident from a program, and then only proposes", async () => {
    const model = [{ lua: 'watch.exec("touch ran.txt") watch.finish{report="Do this."}' }];
    const world = await createWorld({ files: monitor({ state: STUCK }), model });

    await world.tick();

    expect(await world.watch.ask("mend it", { incident: "1" })).toMatchObject({
      status: "pending",
    });
    expect(world.model.requests[0].prompt).toContain("Queue is stuck");
    expect(world.exists("ran.txt")).toBe(false);
    await expect(world.watch.ask("why?", { incident: "9" })).rejects.toThrow("no incident");
  });
});

it("answers commands with no model, and a question with the status and how to add one", async () => {
  const world = await onCall();

  expect(await world.say("why?")).toMatch(/Queue is stuck.*needs a model: set provider/s);
  expect(await world.say("/help")).toContain("/quiet 30m");
  expect(await world.say("/incidents")).toMatch(/Queue is stuck \(incident 1, open since 09:00/);
  expect(await world.say("/ack 9")).toContain('There is no incident "9"');
  expect(await world.say("/ack")).toBe("Acknowledged incident 1.");
  expect(await world.say("/ack", { replyTo: world.page })).toContain("1 was already acknowledged");
  expect(await world.say("/quiet soon")).toContain("such as 30m");
  expect(await world.say("/quiet 30m")).toContain("Quiet until 09:30");
  expect((await world.watch.status()).quiet_until).toBe("2027-03-01T09:30:00.000Z");
  expect(await world.say("/quiet Off")).toBe("Paging is on.");
  expect(await world.asked()).toEqual([]);
});
