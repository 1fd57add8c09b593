import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { runReadmeExample } from "@watch/testing/readme";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { BIN, createProject } from "./watchd.js";

const STACK_FRAME = /\n\s+at /;

describe("wrong usage", () => {
  it.each([
    [["lgos"], "Did you mean logs?"],
    [["logs", "--limt", "3"], "Did you mean --limit?"],
    [["logs", "-n", "many"], "whole number"],
    [["show"], "missing required argument"],
    [["show", "nothing"], 'no run "nothing"'],
    [["run", "helth"], '"health"'],
    [["ask", "why?"], "needs a model"],
    [["lua"], "one script"],
    [["lua", "missing.lua"], "missing.lua cannot be read"],
    [["run", "--provider", "antropic"], "anthropic"],
    [["run", "--provider", "anthropic", "--model", "haiku"], "ANTHROPIC_API_KEY"],
    [["-C", "nowhere", "status"], "nowhere"],
  ])("%j exits 2 and says why, on stderr and as JSON", async (args, reason) => {
    const { watchd } = await createProject();
    const { code, stdout, stderr } = await watchd("--json", ...args);

    expect(code).toBe(2);
    expect(stderr).toContain(reason);
    expect(stderr).not.toMatch(STACK_FRAME);
    expect(JSON.parse(stdout).error.message).toContain(reason);
  });

  it("names the file and key of a wrong setting, and leaves stdout empty", async () => {
    const { watchd } = await createProject({ files: { "watchd.yaml": "daily_budget: lots\n" } });

    expect(await watchd()).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^watchd: watchd.yaml:1: daily_budget: .*\n$/),
    });
  });
});

it("explains a folder that cannot hold its state, and exits 2", async () => {
  const project = await createProject({ files: { ".watchd": "a file in the way" } });

  expect(await project.watchd("run")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/cannot keep its state.*--read-root/),
  });
});

it("explains a store that does not open, and exits 1", async () => {
  const { watchd, dir, write } = await createProject();

  await watchd("logs");

  const store = readdirSync(join(dir, ".watchd")).find((name) => /\.(db|sqlite)$/.test(name));

  write({ [`.watchd/${store}`]: "This is no database. ".repeat(500) });

  const { code, stderr } = await watchd("logs");

  expect(code).toBe(1);
  expect(stderr).toContain(store);
  expect(stderr).not.toMatch(STACK_FRAME);
});

describe("global flags", () => {
  it("work before and after the command", async () => {
    const { watchd } = await createProject();
    const other = scratchDir({ "note.txt": "over here" });
    const script = ["lua", "-e", 'return watch.read_file("note.txt")'];

    for (const args of [
      ["-C", other, "--json", ...script],
      [...script, "--json", "-C", other],
    ]) {
      expect(JSON.parse((await watchd(...args)).stdout).value).toBe("over here");
    }
  });

  it("beat the environment and watchd.yaml", async () => {
    const { json } = await createProject({
      settings: { daily_budget: 1 },
      env: { WATCHD_DAILY_BUDGET: "2" },
    });

    expect((await json()).daily_budget_usd).toBe(2);
    expect((await json("--daily-budget", "3")).daily_budget_usd).toBe(3);
  });

  it("print the version", async () => {
    const { watchd, json } = await createProject();
    const { version } = JSON.parse(
      readFileSync(new URL("../package.json", import.meta.url), "utf8"),
    );

    expect(await watchd("logs", "--version")).toMatchObject({ code: 0, stdout: `${version}\n` });
    expect(await json("--version")).toBe(version);
  });
});

describe("--help", () => {
  it("fits 80 columns and touches nothing", async () => {
    const { watchd, exists } = await createProject();
    const { code, stdout } = await watchd("--help");

    expect(code).toBe(0);
    expect(stdout.split("\n").filter(({ length }) => length > 80)).toEqual([]);
    expect(exists(".watchd")).toBe(false);
  });

  it("loads no package", async () => {
    const dir = scratchDir({
      "register.mjs":
        'import { register } from "node:module"; register("./hook.mjs", import.meta.url);',
      "hook.mjs": `export function resolve(name, context, next) {
        if (!/^(node:|file:|\\.)/.test(name)) throw new Error("loaded " + name);
        return next(name, context);
      }`,
    });

    const start = (...args: string[]) =>
      promisify(execFile)(process.execPath, ["--import", "./register.mjs", BIN, ...args], {
        cwd: dir,
        env: {},
      });

    expect((await start("--help")).stdout).toContain("Usage: watchd");
    await expect(start("logs")).rejects.toThrow("loaded ");
  });
});

describe("a pipe", () => {
  const BIG = ["lua", "-e", 'return string.rep("x", 900000)'];

  it("gets the whole JSON value, however slowly it reads", async () => {
    const { start } = await createProject();
    const { child, ended } = start("--json", ...BIG);

    child.stdout.once("data", () => {
      child.stdout.pause();
      setTimeout(() => child.stdout.resume(), 500);
    });

    expect(JSON.parse((await ended).stdout).value).toHaveLength(900_000);
  });

  it("may close early", async () => {
    const { start } = await createProject();
    const { child, ended } = start(...BIG);

    child.stdout.once("data", () => child.stdout.destroy());

    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  });
});

it("runs the README's example", async () => {
  const printed = await runReadmeExample(new URL("../", import.meta.url), {
    HOME: scratchDir(),
    APP_DIR: scratchDir({ "app.log": "ERROR disk full\n" }),
  });

  expect(printed).toBe("ERROR disk full\n");
});
