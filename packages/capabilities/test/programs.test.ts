import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createMask, runProgram } from "../src/index.js";
import { createCaller } from "./support/caller.js";

const env = { PATH: process.env.PATH };

const shell = (command, options = {}) =>
  runProgram({
    argv: ["sh", "-c", command],
    cwd: scratchDir(),
    env,
    timeoutMs: 20_000,
    ...options,
  });

/** A killed orphan may stay a zombie where nothing reaps it. */
async function expectGone(pid) {
  await vi.waitFor(
    async () => expect((await shell(`ps -o stat= -p ${pid}`)).output).toMatch(/^\s*(?:Z|$)/),
    10_000,
  );
}

describe("runProgram", () => {
  it("tells an exit, a signal and a failure to start apart", async () => {
    expect(await shell("echo out; echo err >&2; exit 3", { separateStderr: true })).toEqual({
      outcome: "exited",
      code: 3,
      output: "out\n",
      stderr: "err\n",
      truncated: false,
    });
    expect(await shell("kill -TERM $$")).toMatchObject({ outcome: "exited", code: 143 });
    expect(await shell("", { argv: ["no-such-program"] })).toMatchObject({
      outcome: "not_started",
      reason: "no-such-program could not be started: no such file or directory",
    });
  });

  it("kills the whole group at the timeout", async () => {
    const result = await shell("trap '' TERM; sleep 60 & echo $!; wait", { timeoutMs: 1500 });

    expect(result).toMatchObject({
      outcome: "timed_out",
      output: expect.stringMatching(/^\d+\n$/),
    });
    await expectGone(Number(result.output));
  });

  it("kills the whole group on an abort", async () => {
    const cwd = scratchDir();
    const controller = new AbortController();
    const running = shell("sleep 60 & echo $! > new; mv new pid; wait", {
      cwd,
      signal: controller.signal,
    });

    await vi.waitFor(() => expect(existsSync(join(cwd, "pid"))).toBe(true), 10_000);
    controller.abort(new Error("stopped"));

    await expect(running).rejects.toThrow("stopped");
    await expectGone(Number(readFileSync(join(cwd, "pid"), "utf8")));
  });

  it("does not wait for a child left in the background", async () => {
    const result = await shell("sleep 60 & echo $!");
    onTestFinished(() => void process.kill(Number(result.output)));

    expect(result).toMatchObject({ outcome: "exited", code: 0 });
  });

  it.each([200, 200_000])("keeps both ends of %i lines, masked before the cut", async (count) => {
    const mask = createMask({ secrets: ["plum-otter-4471"] });
    const command = `echo start; yes 'é plum-otter-4471' | head -n ${count}; echo end`;
    const { output, truncated } = await shell(command, { mask, maxOutputBytes: 1001 });

    expect(truncated).toBe(true);
    expect(output).toMatch(/^start\n.*truncated.*end\n$/s);
    expect(output).not.toMatch(/pl|71|\uFFFD/);
    expect(Buffer.byteLength(output)).toBeLessThanOrEqual(1001);
  });
});

describe("exec", () => {
  it("runs in the application, with only the given environment", async () => {
    const readRoot = scratchDir();
    const { call } = createCaller({ readRoot, env: { ...env, GIVEN: "yes" } });

    expect(await call("exec", 'echo "$PWD $GIVEN [$HOME] password=hunter22"; exit 4')).toEqual({
      code: 4,
      output: `${readRoot} yes [] password=[masked]\n`,
    });
  });

  it("previews the full command and runs nothing", async () => {
    const readRoot = scratchDir();
    const command = `touch made\necho ${"x".repeat(9000)}`;

    expect(await createCaller({ readRoot }).preview("exec", command)).toEqual({
      format: "command",
      text: command,
    });
    expect(existsSync(join(readRoot, "made"))).toBe(false);
  });

  it("fails on a timeout and refuses the mask", async () => {
    const { call, preview } = createCaller({ readRoot: scratchDir() });

    await expect(call("exec", "sleep 60", 0.1)).rejects.toThrow("killed after 0.1 s");
    await expect(preview("exec", "echo [masked] > config")).rejects.toMatchObject({
      code: "denied",
    });
  });
});
