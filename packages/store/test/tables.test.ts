import { expect, it } from "vitest";
import { onBothDatabases, open } from "./databases.js";
import { finding, KEY, message, plan, run, START } from "./records.js";

onBothDatabases("tables", (location) => {
  it("appends any number of events, each once", async () => {
    const { events } = await open(location());
    const event = (sequence) => ({ runId: "a", sequence, at: START + sequence, body: [sequence] });

    await events.append([]);
    await events.append(Array.from({ length: 9_000 }, (_, index) => event(index + 1)));
    await events.append([{ ...event(9_000), body: "again" }, event(9_001)]);

    expect(await events.list("a", 8_999)).toEqual([event(9_000), event(9_001)]);
    expect(await events.deleteBefore(START + 9_001)).toBe(9_000);
    expect(await events.list("a")).toEqual([event(9_001)]);
  });

  it("replaces a run's plan, and lists plans newest first", async () => {
    const { plans } = await open(location());
    const newer = plan("a", { createdAt: START + 1, agent: "other" });

    await Promise.all([newer, plan("b"), plan("c"), plan("c", { state: "done" })].map(plans.put));

    expect(await plans.list({ state: "pending" })).toEqual([newer, plan("b")]);
    expect(await plans.list({ state: "pending", agent: "health", host: "web-1" })).toEqual([
      plan("b"),
    ]);
    expect(await plans.get("c")).toEqual(plan("c", { state: "done" }));
    expect(await plans.get("d")).toBeUndefined();
  });

  it("keys findings by agent, host and key, and sorts them by bytes", async () => {
    const { findings } = await open(location());
    const resolved = finding("a", { host: "web-2", state: "resolved", changedAt: START + 1 });
    const all = [resolved, finding("B"), finding("a")];

    await Promise.all([finding("a", { title: "Old" }), ...all].map(findings.put));

    expect(await findings.list()).toEqual(all);
    expect(await findings.list({ key: "a", states: ["open", "muted"] })).toEqual([finding("a")]);
    expect(await findings.list({ states: [] })).toEqual([]);

    await findings.deleteBefore("resolved", START + 1);
    expect(await findings.list({ host: "web-2" })).toEqual([resolved]);

    await findings.deleteBefore("resolved", START + 2);
    expect(await findings.list()).toEqual(all.slice(1));
  });

  it("never reuses the number of a memory version", async () => {
    const { memory } = await open(location());
    const append = (agent) => memory.append({ agent, content: "x", author: "model", at: START });
    const versions = async (...args) => (await memory.list(...args)).map(({ version }) => version);

    await Promise.all(["a", "a", "b", "a"].map(append));
    await memory.keepNewest("a", 2);

    expect(await append("a")).toEqual({
      agent: "a",
      version: 4,
      content: "x",
      author: "model",
      at: START,
    });
    expect(await versions("a")).toEqual([4, 3, 2]);
    expect(await versions("a", 1)).toEqual([4]);
    expect(await versions("b")).toEqual([1]);
    await expect(memory.keepNewest("a", 0)).rejects.toThrow("At least one");
  });

  it("queues messages in order, and never reuses an id", async () => {
    const { outbox } = await open(location());
    const first = await outbox.add(message({ runId: "a", progress: { sent: 1 } }));
    const second = await outbox.add(message());

    await outbox.update(first.id, { attempts: 1, progress: null });
    await outbox.update(second.id, { state: "sent" });
    await outbox.update(second.id, {});

    expect(await outbox.list({ limit: 1 })).toEqual([{ ...first, attempts: 1, progress: null }]);
    expect(await outbox.list({ states: ["sent"] })).toEqual([{ ...second, state: "sent" }]);
    expect(await outbox.list({ runIds: ["a"], states: ["sent"] })).toEqual([]);

    await outbox.deleteBefore("sent", START + 1);
    const third = await outbox.add(message());

    expect(third.id).toBeGreaterThan(second.id);
    expect((await outbox.list({})).map(({ id }) => id)).toEqual([first.id, third.id]);
  });

  it("holds any JSON as state, for one host or all", async () => {
    const { state } = await open(location());
    const shared = { ...KEY, host: "" };

    for (const value of [null, false, 0, 1.5, "", { a: [1] }]) {
      await state.put(KEY, value);
      expect(await state.get(KEY)).toEqual(value);
    }

    await state.put(shared, 1);

    expect((await state.list(KEY.kind)).map(({ host }) => host)).toEqual(["", "web-1"]);
    expect(await state.list(KEY.kind, "")).toEqual([{ ...shared, value: 1 }]);

    await state.delete(KEY);

    expect([await state.get(KEY), await state.get(shared)]).toEqual([undefined, 1]);
  });

  it("gives back any text as it went in", async () => {
    const { runs } = await open(location());

    for (const text of [
      "a\0b",
      "\ud83d",
      "\ude00\ud83d",
      "😀",
      "\uffff0000",
      "'; --",
      "\\u0000",
      "007",
    ]) {
      const fields = { agent: text, result: text, details: { [text]: text } };

      await runs.insert(run(text, fields));

      expect(await runs.list({ agent: text })).toMatchObject([{ id: text, ...fields }]);
    }
  });

  it("refuses a value that is no number, and carries on", async () => {
    const { runs } = await open(location());

    await expect(runs.insert(run("a", { durationMs: Number.NaN }))).rejects.toThrow("not NaN");
    expect(await runs.insert(run("a"))).toBe(true);
  });
});
