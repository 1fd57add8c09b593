import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { expect, test } from "vitest";
import { agentFile, allClear, createWorld, DAY } from "../watch/world.js";

const RUN = {
  id: "repo_2027-02-11_041500.000000000",
  agent: "repo",
  goal: "product",
  goal_hash: "5c1d0e7a92b4",
  status: "success",
  result: "Repaired a test.",
  cost_usd: 0.1834,
  duration_ms: 42_300_000_000,
  started_at: "2027-02-11T04:15:00.123456789+02:00",
  session_id: "0b6f6f0e",
  model: "sonnet",
  turns: 6,
  input_tokens: 18211,
  output_tokens: 940,
  allocation: {
    score: 7.31,
    reserved_usd: 0.25,
    estimated_cost_usd: 0.2,
    remaining_usd_before: 1,
    reason: "best",
  },
  outcome_ratings: [
    { value: "useful", source: "verify", rated_at: "2027-02-11T04:15:44+02:00" },
    { value: "harmful", source: "human", note: "wrong fix", rated_at: "2027-02-12T00:00:00Z" },
  ],
  verification_before: {
    command: "npm test",
    passed: false,
    exit_code: 1,
    output: "1 failed",
    duration_ms: 2100,
  },
  verification_after: { command: "npm test", passed: true, exit_code: 0, duration_ms: 2050 },
  prompt_hash: "a41be0c7d3f2",
  agent_hash: "9e02c6b1f7aa",
};

function runFiles(runs: { id: string }[], folder = "runs") {
  return Object.fromEntries(
    runs.map((run) => [`${folder}/${run.id}.json`, JSON.stringify(run, null, 2)]),
  );
}

function manyRuns(length: number, changes = {}) {
  return Array.from({ length }, (_, index) => ({ ...RUN, id: `repo_${index}`, ...changes }));
}

test("keeps a run's id, spend, ratings, allocation, verifications and hashes", async () => {
  const { watch, messages } = await createWorld({ files: runFiles([RUN]) });
  const { session_id: _, ...kept } = RUN;

  expect(await watch.importRuns()).toMatchObject({ imported: 1, failed: [] });
  expect(await watch.show(RUN.id)).toMatchObject({
    ...kept,
    trigger: "import",
    started_at: "2027-02-11T02:15:00.123Z",
    duration_ms: 42_300,
    outcome: "harmful",
    outcome_ratings: [
      { value: "useful", source: "verify", rated_at: "2027-02-11T02:15:44.000Z" },
      { value: "harmful", source: "owner", note: "wrong fix" },
    ],
  });
  expect(messages()).toEqual([]);
});

test("books spend on the day of the run", async () => {
  const today = { ...RUN, id: "repo_today", cost_usd: 0.05, started_at: "2027-03-01T08:00:00Z" };
  const { watch } = await createWorld({ files: runFiles([RUN, today]) });

  await watch.importRuns();

  expect((await watch.status()).spent_today_usd).toBe(0.05);
});

test("doubles nothing when two imports run at once, and a third after them", async () => {
  const world = await createWorld({
    files: runFiles(manyRuns(120, { started_at: "2027-03-01T08:00:00Z", cost_usd: 0.01 })),
  });
  const other = await world.open();
  const [first, second] = await Promise.all([world.watch.importRuns(), other.importRuns()]);

  expect(first.imported + second.imported).toBe(120);
  expect(await other.importRuns()).toMatchObject({ imported: 0, already_there: 120 });
  expect((await other.status()).spent_today_usd).toBe(1.2);
  expect((await other.show("repo_119")).outcome_ratings).toHaveLength(2);
});

test("brings later ratings along, but never over a newer one made here", async () => {
  const { watch, write } = await createWorld({
    files: runFiles(manyRuns(2, { outcome_ratings: null })),
  });

  await watch.importRuns();
  await watch.rate("repo_0", "neutral");
  write(runFiles(manyRuns(2)));
  await watch.importRuns();

  expect((await watch.show("repo_0")).outcome).toBe("neutral");
  expect((await watch.show("repo_1")).outcome).toBe("harmful");
});

test("holds no agent for unrated or pending history, and expires what was pending", async () => {
  const pending = { ...RUN, id: "repo_waiting", status: "pending", outcome_ratings: [] };
  const world = await createWorld({
    model: allClear,
    settings: { daily_budget: 1, max_unrated: 1, max_pending: 1 },
    files: {
      "agents/repo.md": agentFile("schedule: 6h\nbudget: 0.1"),
      ...runFiles([...manyRuns(8, { outcome_ratings: [] }), pending]),
    },
  });

  expect((await world.watch.importRuns()).expired).toEqual([pending.id]);
  expect(await world.watch.status()).toMatchObject({ unrated_runs: 0, pending_plans: 0 });
  expect(await world.watch.show(pending.id)).toMatchObject({
    status: "expired",
    result: RUN.result,
  });
  await expect(world.watch.approve(pending.id)).rejects.toMatchObject({ code: "refused" });
  expect(await world.tick()).toMatchObject([{ agent: "repo", status: "success" }]);
});

test("keeps imported reports past the retention period", async () => {
  const world = await createWorld({ files: runFiles([RUN]) });

  await world.watch.importRuns();
  world.advance(90 * DAY);
  await world.tick();

  expect((await world.watch.show(RUN.id)).result).toBe(RUN.result);
});

test.each([
  ["", "runs"],
  ["history", "history"],
])("finds the runs from %j in %j", async (given, folder) => {
  const { watch } = await createWorld();
  const dir = scratchDir({ ...runFiles([RUN], folder), "package.json": "{}" });

  expect(await watch.importRuns(join(dir, given))).toMatchObject({ imported: 1, failed: [] });
});

test("says so when there is no folder of runs", async () => {
  const { watch } = await createWorld({ files: { "package.json": "{}" } });

  for (const dir of [undefined, "nowhere", "package.json"]) {
    await expect(watch.importRuns(dir)).rejects.toThrow(/no folder of runs/);
  }
});

test("takes a BOM, CRLF, zero values and omitted fields", async () => {
  const zero = "0001-01-01T00:00:00Z";
  const { watch } = await createWorld({
    files: {
      "runs/windows.json": `\uFEFF${JSON.stringify(RUN, null, 2).replaceAll("\n", "\r\n")}`,
      "runs/old_2026-06-12_060003.json": JSON.stringify({
        id: "",
        agent: "old",
        goal: "",
        status: "error",
        cost_usd: 0,
        duration_ms: 0,
        started_at: zero,
        allocation: null,
        outcome_ratings: [{ value: "neutral", source: "", rated_at: zero }],
        verification_before: { command: "sleep 9", exit_code: -1, error: "timed out" },
      }),
      "runs/._windows.json": "\0\0",
      "runs/notes.txt": "not a run",
    },
  });

  expect(await watch.importRuns()).toMatchObject({ imported: 2, failed: [] });
  expect((await watch.show(RUN.id)).result).toBe(RUN.result);
  expect(await watch.show("old_2026-06-12_060003")).toMatchObject({
    goal: null,
    cost_usd: 0,
    started_at: "2026-06-12T06:00:03.000Z",
    outcome_ratings: [{ rated_at: "2026-06-12T06:00:03.000Z" }],
    verification_before: { exit_code: null, error: "timed out" },
  });
});

test("names each bad file with its cause, and imports the others", async () => {
  const changed = (changes: object) => JSON.stringify({ ...RUN, ...changes });
  const world = await createWorld({
    files: {
      ...runFiles([RUN], "runs"),
      "runs/cut.json": '{"agent": "re',
      "runs/empty.json": "",
      "runs/folder.json/x": "",
      "runs/future.json": changed({ started_at: "2031-01-01T00:00:00Z" }),
      "runs/huge.json": changed({ result: "x".repeat(5_000_000) }),
      "runs/list.json": "[]",
      "runs/refund.json": changed({ cost_usd: -1 }),
      "runs/status.json": changed({ status: "great" }),
      "runs/twin.json": changed({ agent: "other" }),
    },
  });

  symlinkSync("gone", join(world.dir, "runs/link.json"));

  const { imported, failed } = await world.watch.importRuns();

  expect(imported).toBe(1);
  expect(Object.fromEntries(failed.map(({ file, error }) => [file, error]))).toEqual({
    "cut.json": expect.stringContaining("not JSON"),
    "empty.json": expect.stringContaining("not JSON"),
    "folder.json": "it is not a regular file",
    "future.json": expect.stringContaining("in the future"),
    "huge.json": "it is larger than 4 MB",
    "link.json": expect.stringContaining("no such file"),
    "list.json": expect.stringContaining("not a run"),
    "refund.json": expect.stringContaining("cost_usd"),
    "status.json": expect.stringContaining("status"),
    "twin.json": expect.stringContaining("another run has the id"),
  });
});

test("masks every text, and quotes no piece of a broken file", async () => {
  const secret = "Zq81xK0pLm42vB7tRw";
  const leaky = {
    ...RUN,
    result: secret,
    error: secret,
    verification_before: { command: secret, output: secret },
    outcome_ratings: [{ value: "useful", note: secret }],
  };
  const { watch } = await createWorld({
    files: {
      ".env": `API_TOKEN=${secret}\n`,
      ...runFiles([leaky]),
      "runs/bad.json": `{"result": ${secret}}`,
    },
  });

  const result = await watch.importRuns();

  expect(result).toMatchObject({ imported: 1, failed: [{ file: "bad.json" }] });
  expect(JSON.stringify([result, await watch.show(RUN.id)])).not.toContain(secret.slice(0, 5));
});
