import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { ntfy, numberedLines, slack, telegram, textsOf } from "./support/channels.js";

// Waits are recorded and skipped.
vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn(async () => {}) }));

const SHORT = { markdown: "Disk is full." };

describe.each([
  ["telegram", telegram],
  ["slack", slack],
  ["ntfy", ntfy],
])("%s", (name, open) => {
  it("has its name and passes its check", async () => {
    const { fake, reporter } = await open();

    expect(reporter.name).toBe(name);
    expect(await reporter.check?.()).toEqual([]);
    expect(fake.messages).toEqual([]);
  });

  it.each(["drop" as const, { status: 502 }])("tries once more after %j", async (fault) => {
    const { fake, reporter } = await open();

    fake.failNext(fault, { times: 3 });

    expect(await reporter.send(SHORT)).toMatchObject({
      status: "failed",
      recipients: [{ piecesSent: 0, piecesTotal: 1, failure: { permanent: false } }],
    });
    expect((await reporter.send(SHORT)).status).toBe("delivered");
    expect(textsOf(fake)).toEqual([SHORT.markdown]);
  });

  it("does not repeat a refused request", async () => {
    const { fake, reporter } = await open();

    fake.failNext({ status: 403 });

    expect((await reporter.send(SHORT)).recipients[0].failure?.permanent).toBe(true);
    expect(fake.requests).toHaveLength(1);
  });

  it("waits out a 429 that asks for 40 s", async () => {
    const { fake, reporter } = await open();

    vi.mocked(sleep).mockClear();
    fake.failNext({ status: 429, retryAfterSeconds: 40 });

    expect((await reporter.send(SHORT)).status).toBe("delivered");
    expect(vi.mocked(sleep).mock.calls.map(([ms]) => ms)).toEqual([40_000]);
  });

  it("hands back a wait past maxWaitMs", async () => {
    const { fake, reporter } = await open({ maxWaitMs: 5000 });

    fake.failNext({ status: 429, retryAfterSeconds: 6 });
    const { recipients } = await reporter.send(SHORT);

    expect(recipients[0].failure).toMatchObject({ permanent: false, retryAfterMs: 6000 });
    expect(fake.requests).toHaveLength(1);
  });

  it("resumes without repeating a piece", async () => {
    const { fake, reporter } = await open();
    const lines = numberedLines(400);
    const message = { markdown: lines.join("\n") };
    const onProgress = vi.fn();

    fake.failNext("drop", { after: 1, times: 2 });
    const first = await reporter.send(message, { onProgress });
    const second = await reporter.send(message, { progress: onProgress.mock.lastCall?.[0] });

    expect([first.status, second.status]).toEqual(["partial", "delivered"]);
    expect(second.recipients).toMatchObject([{ piecesSent: 3, piecesTotal: 3 }]);
    expect(textsOf(fake).flatMap((text) => text.trim().split("\n"))).toEqual(lines);
  });

  it("gives up a hanging request on abort", async () => {
    const { fake, reporter } = await open();
    const controller = new AbortController();

    fake.failWhen(() => {
      controller.abort();

      return "hang";
    });
    const { recipients } = await reporter.send(SHORT, { signal: controller.signal });

    expect(recipients[0].failure).toEqual({
      message: "Sending was interrupted.",
      permanent: false,
    });
  });

  it.each([400, 403, 500])("shows no credential that a %d echoes", async (status) => {
    const { fake, reporter, secret } = await open();

    fake.failWhen(() => ({ status, echoPath: true }));
    const shown = JSON.stringify([await reporter.send(SHORT), await reporter.check?.()]);

    expect(shown).toContain("[redacted]");
    expect(shown).not.toContain(secret);
  });

  it("shows no credential when the service is unreachable", async () => {
    const { fake, reporter, secret } = await open();

    fake.failWhen(() => "drop");
    const shown = [await reporter.send(SHORT), await reporter.check?.()];

    expect(shown[1]).toEqual([expect.stringMatching(/could not be reached.*Check the/)]);
    expect(JSON.stringify(shown)).not.toContain(secret);
  });
});
