import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { runReadmeExample } from "@watch/testing/readme";
import { expect, test } from "vitest";

const packageUrl = new URL("..", import.meta.url);

/** Runs a program against the built package. It has to end by itself. */
async function runProgram(body: string, env = {}) {
  const source = `import { createSandbox } from "@watch/sandbox"; ${body}`;
  const args = ["--input-type=module", "--eval", source];
  const options = { cwd: packageUrl, env, timeout: 25_000 };

  return (await promisify(execFile)(process.execPath, args, options)).stdout;
}

test("the README's example prints what it says", async () => {
  expect(await runReadmeExample(packageUrl)).toBe(
    "{ ok: true, value: { sum: 42 }, output: 'added up\\n' }\ntimeout\n",
  );
});

test("a process lives while scripts run or wait, and ends without close", async () => {
  const printed = await runProgram(`
    const sandbox = createSandbox({ cpuMs: 500, maxWorkers: 1 });
    const results = await Promise.all(["while true do end", "return 1"].map((code) => sandbox.run(code)));
    console.log(results.map((result) => result.ok).join());`);

  expect(printed).toBe("false,true\n");
});

test("local time follows the process's zone, through the hour that comes twice", async () => {
  const lua = `
    for _, time in ipairs({ 1730611800, 1730615400 }) do
      print(os.date("%F %T %z %Z", time), os.time(os.date("*t", time)) == time)
    end
    print(os.time({ year = 2024, month = 7, day = 1, hour = 0 }))`;

  const printed = await runProgram(
    `process.stdout.write((await createSandbox().run(${JSON.stringify(lua)})).output);`,
    { TZ: "America/New_York" },
  );

  expect(printed).toBe(
    "2024-11-03 01:30:00 -0400 EDT\ttrue\n2024-11-03 01:30:00 -0500 EST\ttrue\n1719806400\n",
  );
});
