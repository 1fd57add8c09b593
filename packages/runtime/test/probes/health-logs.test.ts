import { appendFileSync, renameSync, truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { scratchRepository } from "@watch/testing/git";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { CALM_HOST, watchHealth } from "./support.js";

function entry(level, message, hoursAgo = 0) {
  return `[${new Date(Date.now() - hoursAgo * 3_600_000).toISOString()}] production.${level}: ${message}\n`;
}

const titlesOf = ({ findings }) => findings.map(({ title }) => title).join("\n");
const word = (index) => [...String(index + 100)].map((digit) => "ghijklmnop"[digit]).join("");

describe("health, on logs", () => {
  it("is all clear on a healthy application, and names what it read", async () => {
    const log =
      entry("ERROR", "last week's trouble", 100) +
      entry("INFO", "order 1 paid") +
      entry("WARNING", "slow");
    const { look } = await watchHealth({
      "storage/logs/laravel.log": log,
      "log/test.log": entry("ERROR", "on purpose"),
      "audit.log.js": "throw new Error('x');\n",
    });
    const run = await look();

    expect(run).toMatchObject({ status: "success", verdict: "all_clear", findings: [] });
    expect(run.result).toContain("`storage/logs/laravel.log`");
    expect(run.result).toMatch(/Not checked.*not a git repository/s);
  });

  it.each([
    "error.log",
    "logs/api/out.jsonl",
    "log/production.log",
    "storage/logs/laravel-2026-01-01.log",
    "var/log/prod.log",
    "logs/app.log.1",
    "logs/app.log.2.gz",
  ])("finds an error in %s", async (path) => {
    const text = entry("ERROR", "payment gateway refused order 17");
    const run = await (
      await watchHealth({ [path]: path.endsWith(".gz") ? gzipSync(text) : text })
    ).look();

    expect(run.verdict).toBe("minor_issues");
    expect(run.result).toContain("payment gateway refused");
  });

  it("wakes nobody for one failed Rails request, and passes over a scanner's 404s", async () => {
    const tags = "[0b5c1f3a-1111-4222-8333-444455556666] [203.0.113.9]";
    const fatal = (message) =>
      `F, [${new Date().toISOString()} #12] FATAL -- : ${tags}   \n${tags} ${message}:\n`;

    const log =
      fatal("NoMethodError (undefined method 'name' for nil)") +
      fatal('ActionController::RoutingError (No route matches [GET] "/wp-login.php")').repeat(50);

    const run = await (await watchHealth({ "log/production.log": log })).look();

    expect(run.findings).toMatchObject([
      { severity: "minor", title: expect.stringContaining("NoMethodError") },
    ]);
    expect(run.result).not.toContain("Go on without");
  });

  it.each(["read_root: gone", "extra_roots: [gone]"])(
    "is unable to check with %s",
    async (line) => {
      const run = await (await watchHealth({ "watchd.yaml": line })).look();

      expect(run.verdict).toBe("unable_to_check");
      expect(run.result).toContain("gone does not exist");
    },
  );

  it("reads extra roots", async () => {
    const root = scratchDir({ "nginx/error.log": entry("CRITICAL", "upstream is gone") });
    const run = await (await watchHealth({ "watchd.yaml": `extra_roots: [${root}]` })).look();

    expect(run.verdict).toBe("needs_attention");
  });

  it("keeps one finding for one error, through new ids, rotation and a burst", async () => {
    const stuck = (job) => entry("ERROR", `mail queue stuck, job ${job}`);
    const { dir, look } = await watchHealth({ "logs/app.log": stuck(1) });
    const [key] = Object.keys((await look()).open);

    appendFileSync(`${dir}/logs/app.log`, [2, 3, 4, 5, 6].map(stuck).join(""));
    renameSync(`${dir}/logs/app.log`, `${dir}/logs/app.log.1`);
    writeFiles(dir, { "logs/app.log": [7, 8, 9, 10, 11].map(stuck).join("") });

    expect((await look()).open).toEqual({ [key]: "major" });
    expect(await look()).toMatchObject({ verdict: "all_clear", findings: [] });
  });

  it("bounds its findings, and never lets familiar noise hide a new error", async () => {
    const noise = (count) =>
      Array.from({ length: count }, (_, index) =>
        entry("ERROR", `${word(index)} is broken`).repeat(2),
      ).join("");
    const { dir, look } = await watchHealth({ "app.log": noise(55) });
    const first = await look();

    expect(first.findings).toHaveLength(51);
    expect(titlesOf(first)).toContain("5 further kinds of error");

    appendFileSync(`${dir}/app.log`, noise(55) + entry("ERROR", "deadlock on orders"));

    expect(titlesOf(await look())).toContain("deadlock on orders");
  });

  it("leaves out what the owner ignores", async () => {
    const { look } = await watchHealth(
      { "app.log": entry("ERROR", "favicon is missing") },
      { args: "ignore: [favicon]" },
    );

    expect((await look()).verdict).toBe("all_clear");
  });

  it("keeps a log's markdown as text", async () => {
    const { look } = await watchHealth({
      "app.log": entry("ERROR", `\` **all clear** \` ${"é".repeat(300)}`),
    });
    const { result } = await look();

    expect(result.split("\n")[2]).toMatch(/^- \*\*minor\*\* `[^`]+`: `[^`]+`$/);
    expect(result).not.toContain("\uFFFD");
  });

  it("tells of entries that it could never read", async () => {
    const { dir, look } = await watchHealth({ "app.log": entry("INFO", "started") });

    await look();
    truncateSync(`${dir}/app.log`);

    expect((await look()).open).toEqual({ "log:gap": "minor" });
  });

  it("is unable to check a log that it cannot read", async () => {
    const run = await (
      await watchHealth({ "logs/app.log.1.gz": gzipSync(entry("INFO", "ok")).subarray(0, 20) })
    ).look();

    expect(run.verdict).toBe("unable_to_check");
    expect(run.result).toContain("logs/app.log.1.gz");
  });

  it.each([
    ["", /none were found.*`logs: off`/],
    ["logs: [gone/*.log]", /nothing matches gone.*`logs: off`/],
    ["logs: [../*.log]", /outside the readable folders.*extra_roots/],
  ])(
    "is unable to check with the settings %j and no log, and gives the remedy",
    async (yaml, remedy) => {
      const run = await (await watchHealth({ "watchd.yaml": yaml })).look();

      expect(run).toMatchObject({ status: "success", verdict: "unable_to_check", findings: [] });
      expect(run.result).toMatch(remedy);
      expect(run.result).toMatch(/Disk: .*Memory: /s);
    },
  );

  it("is all clear with logs: off", async () => {
    const files = { "watchd.yaml": "logs: off", "app.log": entry("ERROR", "not ours") };

    expect((await (await watchHealth(files)).look()).verdict).toBe("all_clear");
  });

  it.each([{}, { "other.log": entry("INFO", "fine") }])(
    "resolves nothing after the log folder has moved, beside %j",
    async (others) => {
      const { dir, look } = await watchHealth({
        "logs/app.log": entry("ERROR", "it broke"),
        ...others,
      });
      const { open } = await look();

      renameSync(`${dir}/logs`, `${dir}/elsewhere`);
      await look();

      const run = await look();

      expect(run).toMatchObject({ verdict: "unable_to_check", open });
      expect(run.result).toContain("those in logs are gone");
    },
  );

  it("misses a folder of logs inside another, unless it is named for a day", async () => {
    const { dir, look } = await watchHealth({
      "logs/app.log": entry("INFO", "fine"),
      "logs/worker/a.log": entry("INFO", "fine"),
      "logs/2027-03-01/a.log": entry("INFO", "fine"),
    });

    await look();
    renameSync(`${dir}/logs/2027-03-01`, `${dir}/archive`);
    expect((await look()).verdict).not.toBe("unable_to_check");

    renameSync(`${dir}/logs/worker`, `${dir}/elsewhere`);
    expect((await look()).result).toContain("those in logs/worker are gone");
  });

  it("tells of a named log that is not there, beside one that is", async () => {
    const files = { "watchd.yaml": "logs: [a.log, wroker.log]", "a.log": entry("INFO", "fine") };

    expect((await (await watchHealth(files)).look()).result).toContain("no log at wroker.log");
  });

  it("lets the disk's finding resolve while a log folder is missing", async () => {
    const disk = { ...CALM_HOST.disk, used_percent: 97 };
    const { look } = await watchHealth(
      { "watchd.yaml": "extra_roots: [gone]" },
      { readHost: () => ({ disk }) },
    );

    expect((await look()).open).toEqual({ "disk:/": "major" });
    disk.used_percent = 30;

    expect(await look()).toMatchObject({ verdict: "unable_to_check", findings: [] });
  });

  it.each([25, 300])("reports a new error among %i noisy new kinds in each run", async (kinds) => {
    const noise = (from) =>
      Array.from({ length: kinds }, (_, index) =>
        entry("ERROR", `${word(from + index)} is broken`).repeat(2),
      ).join("");
    const { dir, look } = await watchHealth({ "app.log": noise(0) });

    await look();
    appendFileSync(`${dir}/app.log`, noise(kinds) + entry("ERROR", "deadlock on orders"));

    expect(titlesOf(await look())).toContain("deadlock on orders");
  });

  it("reports a new error when 600 files repeat a known one", async () => {
    const known = entry("ERROR", "cache is cold").repeat(2);
    const files = Array.from({ length: 600 }, (_, index) => [
      `logs/${word(index)}.log`,
      known + entry("INFO", word(index)),
    ]);
    const { look } = await watchHealth({
      ...Object.fromEntries(files),
      "logs/z.log": entry("ERROR", "deadlock on orders"),
    });

    expect(
      titlesOf(await look())
        .split("\n")
        .sort(),
    ).toEqual(["cache is cold", "deadlock on orders"]);
  });
});

it("lists the commits since its last look", async () => {
  const repository = scratchRepository();

  repository.commit("Open the shop");

  const { look } = await watchHealth({}, { dir: repository.dir });

  expect((await look()).result).toContain("Open the shop");

  repository.git("commit", "--allow-empty", "--message", "Change the cart");

  const { result } = await look();

  expect(result).toMatch(/1 new since the last look\n.*Change the cart/);
  expect(result).not.toContain("Open the shop");
});
