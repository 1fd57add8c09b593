import { json } from "node:stream/consumers";
import { serveOnLoopback } from "@watch/testing/loopback";
import { startMailServer } from "@watch/testing/smtp";
import { describe, expect, it, onTestFinished } from "vitest";
import { agentFile, createWorld, HOUR, MINUTE, monitor, STUCK, until } from "./world.js";

const SLOW = "search|minor|Search is slow";

/** Takes what is posted to it, or answers with `status`, or hangs. */
async function receiver() {
  const hook = { status: 200 as number | "hang", bodies: [], requests: 0, url: "" };

  const server = await serveOnLoopback(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : {};

    hook.requests += 1;

    if (hook.status === 200) {
      hook.bodies.push(body);
    }

    if (hook.status !== "hang") {
      response.writeHead(hook.status).end();
    }
  });

  onTestFinished(server.close);

  return Object.assign(hook, { url: server.url });
}

/** A probe of `state.txt`, and Telegram beside the given reporting settings. */
async function paged(state: string, reporting = {}, { settings = {}, ...setup } = {}) {
  const files = monitor({ state, frontmatter: "resolve_after: 1m" });
  const world = await createWorld({ files, settings, ...setup });
  const { telegram } = JSON.parse(world.read("watchd.yaml")).reporting;
  const report = (more) => world.configure({ reporting: { telegram, ...more } });

  report(reporting);

  return Object.assign(world, { report, set: (text) => world.write({ "state.txt": text }) });
}

describe("an incident", () => {
  it("is one thread on Telegram and in email, and is named to the webhook", async () => {
    const [hook, smtp] = [await receiver(), await startMailServer()];
    const email = { smtp_url: smtp.smtpUrl, from: "watch@example.com", to: ["ops@example.com"] };
    const world = await paged(STUCK, { email, webhook: { url: hook.url } });

    onTestFinished(smtp.close);
    await world.tick();
    await world.restart();
    world.set("");
    await world.tick(3);

    const [first, last] = world.telegram.messages;

    expect(first.buttons.slice(0, 2).map(({ label }) => label)).toEqual(["Ack", "Snooze 1 day"]);
    expect(last).toMatchObject({ replyTo: first.id, buttons: [] });
    expect(smtp.mails).toMatchObject([
      { subject: expect.stringContaining("Queue is stuck") },
      { inReplyTo: smtp.mails[0].messageId },
    ]);
    expect(hook.bodies).toMatchObject([
      { incident: { id: "1", state: "open" }, data: { agent: "check" } },
      { incident: { id: "1", state: "resolved" } },
    ]);
  });

  it("has a chart of the series that shows it on its first message", async () => {
    const site = await receiver();
    const files = { "agents/health.md": agentFile("schedule: 5m\nprobe: builtin:health", "") };
    const settings = {
      urls: [site.url],
      logs: "off",
      tools: { system_metrics: false, introspect: false },
    };
    const world = await createWorld({ files, settings });

    await world.tick(6);
    site.status = 503;
    await world.tick();
    site.status = 200;
    await world.tick(3);

    expect(world.telegram.messages).toMatchObject([
      {
        png: expect.any(Buffer),
        text: expect.stringContaining("503"),
        buttons: expect.arrayContaining([{ label: "Ack", data: "ack:1" }]),
      },
      { png: undefined, replyTo: world.telegram.messages[0].id },
    ]);
  });

  it("has its chart even if the page leaves before the run has saved its samples", async () => {
    const site = await receiver();
    const world = await createWorld({
      files: { "agents/health.md": agentFile("schedule: 5m\nprobe: builtin:health") },
      settings: {
        urls: [site.url],
        logs: "off",
        tools: { system_metrics: false, introspect: false },
      },
      model: [{ hang: true }],
    });

    await world.tick(6);
    site.status = 503;

    const running = world.watch.runDue();

    await until(() => expect(world.model.requests).toHaveLength(1));
    world.advance(MINUTE);
    await until(() => expect(world.telegram.messages).toHaveLength(1));
    await world.watch.close({ graceMs: 0 });
    await running;

    expect(world.telegram.messages[0].png).toEqual(expect.any(Buffer));
  });

  it("is repeated until Ack is pressed, if it is major", async () => {
    const world = await paged(STUCK, { repeat_until_ack: "15m" });
    const minor = await paged(SLOW, { repeat_until_ack: "15m" });

    await world.tick(7);
    await minor.tick(4);

    expect([world.messages().length, minor.messages().length]).toEqual([3, 1]);

    await world.watch.start();

    expect(await world.telegram.press("Ack")).toBe("Acknowledged incident 1.");
    expect(await world.telegram.press("Ack")).toContain("already");

    await world.restart();
    await world.tick(4, 15 * MINUTE);

    expect(world.messages()).toHaveLength(3);
  });
});

describe("min_severity", () => {
  it("lets a major incident through with its recovery, and no minor one", async () => {
    const hook = await receiver();
    const world = await paged(SLOW, { webhook: { url: hook.url, min_severity: "major" } });

    for (const state of [SLOW, "", STUCK, ""]) {
      world.set(state);
      await world.tick(2, HOUR);
    }

    expect(world.messages()).toHaveLength(4);
    expect(hook.bodies.map(({ incident }) => [incident.severity, incident.update])).toEqual([
      ["major", "opened"],
      ["major", "resolved"],
    ]);
  });
});

describe("quiet_hours", () => {
  const NIGHT = { now: "2027-03-01T21:30:00Z", settings: { timezone: "Europe/Berlin" } };

  it("keep minor news for the owner's morning", async () => {
    const world = await paged(SLOW, { quiet_hours: "22:00-07:00" }, NIGHT);

    await world.tick(2, 4.25 * HOUR);

    expect(world.messages()).toEqual([]);
    expect((await world.watch.status()).undelivered).toEqual([]);

    await world.tick();

    expect(world.messages()).toEqual([expect.stringContaining("Search is slow")]);
  });

  it("tell what began and ended in the night in one message", async () => {
    const world = await paged(SLOW, { quiet_hours: "22:00-07:00" }, NIGHT);

    await world.tick();
    world.set("");
    await world.tick(10, HOUR);

    expect(world.messages()).toEqual([expect.stringMatching(/Recovered .*Search is slow/)]);
  });

  it("hold back neither what turns major nor a report that was asked for", async () => {
    const world = await paged(SLOW, { quiet_hours: "22:00 - 7:00" }, NIGHT);

    await world.tick();
    await world.watch.lua('watch.report("hello")');
    world.set(SLOW.replace("minor", "major"));
    await world.tick();

    expect(world.telegram.messages).toMatchObject([
      { text: expect.stringContaining("hello") },
      { replyTo: undefined },
      { replyTo: world.telegram.messages[1].id },
    ]);
  });
});

describe("what was never delivered", () => {
  it("goes out once the channel works, and the heartbeat stops until then", async () => {
    const heartbeat = await receiver();
    const settings = { heartbeat_url: heartbeat.url };
    const world = await paged(STUCK, { repeat_until_ack: "5m" }, { settings });

    world.telegram.failWhen(() => ({ status: 403 }));
    await world.tick(3);

    expect(heartbeat.requests).toBe(0);
    expect(await world.watch.status()).toMatchObject({ is_cut_off: true, undelivered: [{}] });

    world.telegram.recover();
    await world.tick();

    expect(world.messages()[0]).toContain("Queue is stuck");
    expect(heartbeat.requests).toBe(1);
    expect(await world.watch.status()).toMatchObject({ is_cut_off: false, undelivered: [] });
  });

  it("reaches a channel that refused it while another took it", async () => {
    const hook = await receiver();
    const world = await paged(STUCK, { webhook: { url: hook.url } });

    world.telegram.failNext({ status: 403 });
    await world.tick();

    expect((await world.watch.status()).is_cut_off).toBe(false);

    await world.tick(2);

    expect([world.messages().length, hook.bodies.length]).toEqual([1, 1]);
  });

  it.each([
    ["no channel was set", () => ({})],
    ["only a channel that refuses was set", (url) => ({ webhook: { url } })],
  ])("goes to a new channel after %s: incidents, alerts and plans", async (_, reportingOf) => {
    const hook = Object.assign(await receiver(), { status: 404 });
    const world = await paged(STUCK);

    world.configure({ reporting: reportingOf(hook.url) });
    world.write({
      "agents/typo.md": agentFile("gaet: true"),
      "agents/fix.md": agentFile("schedule: 1d\ngate: true\nprobe: fix.lua", ""),
      "fix.lua": 'watch.list_dir() watch.exec("echo mend")',
    });
    await world.tick(2);
    world.report({});
    await world.tick(2);

    expect(
      world.telegram.messages.filter(({ buttons }) => buttons[0]?.label === "Ack"),
    ).toMatchObject([{ text: expect.stringContaining("Queue is stuck") }]);
    expect(world.messages().filter((text) => text.includes("gaet"))).not.toEqual([]);
    expect(world.messages().filter((text) => text.includes("echo mend"))).toHaveLength(1);
  });

  it("still stops the heartbeat after an Ack", async () => {
    const world = await paged(STUCK);

    world.telegram.failWhen(() => ({ status: 403 }));
    await world.tick();
    await world.watch.ack(1);
    await world.tick();

    expect((await world.watch.status()).is_cut_off).toBe(true);
  });

  it("is not sent once it is muted, and then stops no heartbeat", async () => {
    const world = await paged(STUCK);

    world.telegram.failNext({ status: 403 });
    await world.tick();
    await world.watch.snoozeIncident("1", "forever");
    await world.tick();

    expect(world.messages()).toEqual([]);
    expect((await world.watch.status()).is_cut_off).toBe(false);
  });

  it("is not sent as open once it is over", async () => {
    const world = await paged(STUCK);

    world.telegram.failWhen(() => ({ status: 403 }));
    await world.tick();
    world.set("");
    await world.tick(3);
    world.telegram.recover();
    await world.tick(2);

    expect(world.messages()).toEqual([expect.stringMatching(/^✅/)]);
  });
});

it("lets no channel wait for one that hangs", async () => {
  const hook = Object.assign(await receiver(), { status: "hang" });
  const world = await paged(STUCK, { webhook: { url: hook.url } });

  await world.watch.start();
  await until(() => expect([world.messages().length, hook.requests]).toEqual([1, 1]));
  world.set("");

  await until(() => {
    world.advance(MINUTE);
    expect(world.messages()).toHaveLength(2);
  });

  expect(hook.requests).toBe(1);
});

it("lets no channel wait for one that hangs in a single pass, either", async () => {
  const hook = Object.assign(await receiver(), { status: "hang" });

  const model = async () => {
    await until(() => expect(hook.requests).toBe(1));

    return { text: "The later report." };
  };

  const world = await paged("", { webhook: { url: hook.url }, report: "always" }, { model });

  world.write({ "agents/later.md": agentFile("schedule: 5m") });
  world.watch.runDue().catch(() => {});

  await until(() => expect(world.messages()[1]).toContain("The later report."));
  expect(hook.requests).toBe(1);
});
