import fc from "fast-check";
import { expect, it } from "vitest";
import { onBothDatabases, open } from "./databases.js";
import { call, rating, run, START } from "./records.js";

const UNSPENT = {
  costNanoUsd: 0,
  hasUnknownCost: false,
  inputTokens: 0,
  outputTokens: 0,
  rating: null,
};
const MINUTE = 60_000;

/** What a rollup should hold, summed the slow way. */
function sumBy(rows, groupFields, amountFields) {
  const groups = new Map();

  for (const row of rows) {
    const entries = groupFields.map((field) => [field, row[field]]);
    const key = JSON.stringify(entries);
    const group = groups.get(key) ?? Object.fromEntries(entries);

    for (const field of amountFields) {
      group[field] = (group[field] ?? 0) + row[field];
    }

    group.hasUnknownCost ||= row.hasUnknownCost;
    groups.set(key, group);
  }

  return new Set(groups.values());
}

onBothDatabases("runs", (location) => {
  it("inserts a run once, and changes only the fields that are given", async () => {
    const { runs } = await open(location());
    const first = run("a", { funded: true, reservedNanoUsd: 9e12, details: { deep: [1, null] } });

    expect(await runs.insert(first)).toBe(true);
    expect(await runs.insert(run("a", { status: "error" }))).toBe(false);

    await runs.update("a", { error: "boom", durationMs: 1.6, status: undefined, costNanoUsd: 5 });
    await runs.update("a", {});
    await runs.update("missing", { status: "error" });

    expect(await runs.list()).toEqual([{ ...first, ...UNSPENT, error: "boom", durationMs: 2 }]);
    expect(await runs.get("missing")).toBeUndefined();
  });

  it("lists newest first, by any filter, page by page", async () => {
    const { runs } = await open(location());
    const ids = async (filter) => (await runs.list(filter)).map(({ id }) => id).join("");

    await runs.insert(run("a", { startedAt: START + 1, funded: true, awaitsRating: true }));
    await runs.insert(run("c", { agent: "other", funded: true }));
    await runs.insert(run("b", { host: "web-2", status: "quiet" }));

    expect(await ids()).toBe("abc");
    expect(await ids({ agent: "health", host: undefined })).toBe("ab");
    expect(await ids({ host: "web-2" })).toBe("b");
    expect(await ids({ funded: false })).toBe("b");
    expect(await ids({ status: "success", funded: true, awaitsRating: false })).toBe("c");
    expect(await ids({ status: "success", awaitsRating: true })).toBe("a");
    expect(await ids({ before: "a", limit: 1 })).toBe("b");
    expect(await ids({ before: "b" })).toBe("c");
    expect(await ids({ before: "missing" })).toBe("");
  });

  it("takes a prefix literally", async () => {
    const { runs } = await open(location());

    for (const id of ["a_2", "a_1", "ab1", "A_1", "a_😀"]) {
      await runs.insert(run(id));
    }

    expect(await runs.idsStartingWith("a_", 9)).toEqual(["a_1", "a_2", "a_😀"]);
    expect(await runs.idsStartingWith("a_1", 9)).toEqual(["a_1"]);
    expect(await runs.idsStartingWith("a", 1)).toEqual(["a_1"]);
    expect(await runs.idsStartingWith("%", 9)).toEqual([]);
  });

  it("keeps a run's totals in step with its calls and their corrections", async () => {
    const { runs, spend } = await open(location());

    await runs.insert(run("a"));
    await spend.put(call("a", 2, { costNanoUsd: null }));
    await spend.put(call("a", 1));

    expect(await runs.get("a")).toMatchObject({ costNanoUsd: 100, hasUnknownCost: true });

    await spend.put(call("a", 2, { costNanoUsd: 7 }));

    expect(await runs.get("a")).toMatchObject({
      costNanoUsd: 107,
      hasUnknownCost: false,
      inputTokens: 20,
      outputTokens: 2,
    });
    expect(await spend.list("a")).toEqual([call("a", 1), call("a", 2, { costNanoUsd: 7 })]);
    await expect(spend.put(call("missing", 1))).rejects.toThrow('no run "missing"');
  });

  it("keeps every rating, and the last one on the run", async () => {
    const { runs, ratings } = await open(location());
    const given = [rating("a", "useful"), rating("a", "harmful", { at: START - 1, note: "No" })];

    await runs.insert(run("a", { awaitsRating: true }));
    await Promise.all(given.map(ratings.append));

    expect(await ratings.list("a")).toEqual(given);
    expect(await runs.get("a")).toMatchObject({ rating: "harmful", awaitsRating: false });
    await expect(ratings.append(rating("missing", "useful"))).rejects.toThrow("no run");
  });

  it("has tallies and spend totals that equal the sum of the rows, after any changes", async () => {
    const store = await open(location());
    const ids = ["a", "b", "c", "d", "e", "f"];
    const id = fc.constantFrom(...ids);

    const changes = fc.record(
      {
        agent: fc.constantFrom("health", "other"),
        goal: fc.constantFrom(null, "null", ""),
        day: fc.constantFrom("2027-03-27", "2027-03-28"),
        status: fc.constantFrom("running", "success"),
        funded: fc.boolean(),
      },
      { requiredKeys: [] },
    );

    const booking = fc.record({
      at: fc.nat(40).map((minutes) => START + minutes * MINUTE),
      costNanoUsd: fc.option(fc.nat()),
    });

    const step = fc.oneof(
      fc.tuple(id, changes).map((args) => (tables) => tables.runs.update(...args)),
      fc.tuple(id, fc.nat(2), booking).map((args) => (tables) => tables.spend.put(call(...args))),
      fc
        .tuple(id, fc.constantFrom("useful", "neutral"))
        .map((args) => (tables) => tables.ratings.append(rating(...args))),
    );

    await Promise.all(ids.map((one) => store.runs.insert(run(one))));

    for (const steps of fc.sample(fc.array(step, { minLength: 8 }), { seed: 2, numRuns: 12 })) {
      await store.transaction((tables) => Promise.all(steps.map((apply) => apply(tables))));

      const runs = (await store.runs.list()).map((one) => ({ ...one, runs: 1 }));
      const group = ["agent", "goal", "day", "revision", "status", "verdict", "rating", "funded"];
      const amounts = ["runs", "costNanoUsd", "inputTokens", "outputTokens"];
      const latest = runs.filter(({ day, funded }) => funded && day === "2027-03-28");

      expect(new Set(await store.runs.tally())).toEqual(sumBy(runs, group, amounts));
      expect(new Set(await store.runs.tally({ sinceDay: "2027-03-28", funded: true }))).toEqual(
        sumBy(latest, group, amounts),
      );

      const calls = (await Promise.all(ids.map(store.spend.list))).flat().map((one) => ({
        ...runs.find(({ id }) => id === one.runId),
        ...one,
        hasUnknownCost: one.costNanoUsd === null,
        unknownCosts: Number(one.costNanoUsd === null),
      }));

      for (const since of [0, START + 7 * MINUTE, START + 15 * MINUTE, START + 31 * MINUTE]) {
        expect(new Set(await store.spend.totalsSince(since))).toEqual(
          sumBy(
            calls.filter(({ at }) => at >= since),
            ["agent", "goal"],
            ["costNanoUsd", "unknownCosts"],
          ),
        );
      }
    }
  });
});
