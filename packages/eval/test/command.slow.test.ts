import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratchDir } from "@watch/testing/scratch";
import { expect, test } from "vitest";
import { fakeModel } from "./support.js";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

function evaluate(args: string[], variables = {}) {
  const dir = scratchDir();
  const env = { PATH: process.env.PATH, HOME: dir, ...variables };
  const read = (name: string) => readFileSync(join(dir, name), "utf8");

  return new Promise<{ code: unknown; output: string; read: typeof read }>((resolve) => {
    execFile(process.execPath, [MAIN, "--out", dir, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr, read }),
    );
  });
}

function naming({ url }: { url: string }) {
  return ["--provider", "openai-compatible", "--model", "scripted", "--base-url", url];
}

test("with no model named, the checks run alone, whatever the environment names", async () => {
  const { code, output } = await evaluate(["crash", "webhook"], { WATCHD_MODEL: "other" });

  expect(code).toBe(0);
  expect(output).toMatch(/^Checks alone \(2\) +1 +1 +2\.5 +1 +1 +0 +0 /m);
  expect(output).not.toContain("plus model");
});

test("a model is scored beside the checks, and its transcript is kept", async () => {
  const model = await fakeModel([{ lua: "return watch.all_clear()" }, { text: "All is well." }]);
  const { output, read } = await evaluate([
    ...naming(model),
    "--price",
    "1,1",
    "--mode=once",
    "healthy-laravel",
  ]);

  expect(output).toMatch(/^Checks plus model \(1\) .* 0\/1 +100 +200 +40 +0\.0002$/m);
  expect(read("healthy-laravel.model.txt")).toContain("return watch.all_clear()");
  expect(JSON.parse(read("scores.json")).results).toHaveLength(2);
});

test("a budget too small for one call spends nothing and gives the model no score", async () => {
  const model = await fakeModel([{ text: "Hello." }]);
  const { code, output } = await evaluate([
    ...naming(model),
    "--price=90,90",
    "--budget=0.01",
    "crash",
  ]);

  expect(code).toBe(1);
  expect(model.requests).toHaveLength(0);
  expect(output).toContain("The model never answered");
  expect(output).not.toContain("plus model");
});

test.each([
  [["nothing-like-it"], "No scenario has"],
  [["--mode", "often"], "scheduled or once"],
  [["--provider", "ollama"], "--model"],
  [["--model", "m", "--price", "3"], "two numbers"],
])("%j is wrong usage", async (args, message) => {
  expect(await evaluate(args)).toMatchObject({ code: 2, output: expect.stringContaining(message) });
});
