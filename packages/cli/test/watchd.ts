import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { type Files, scratchDir, writeFiles } from "@watch/testing/scratch";
import { onTestFinished, vi } from "vitest";

export const BIN = fileURLToPath(new URL("../dist/bin.js", import.meta.url));

interface Setup {
  files?: Files;
  /** Starts a fake model at $1 per million tokens, and names it in `watchd.yaml`. */
  model?: ModelScript;
  settings?: Record<string, unknown>;
  /** All that the process gets besides PATH and a scratch HOME. */
  env?: Record<string, string>;
}

export function agentFile(frontmatter: string, prompt = "Look around.") {
  return `---\n${frontmatter}\n---\n${prompt}\n`;
}

/** A model that runs one script and then answers, in every run. */
export function inTurn(lua: string, text = "Done."): ModelScript {
  return ({ messages }) => (messages.at(-1)?.role === "tool" ? { text } : { lua });
}

export function until<Result>(check: () => Result | Promise<Result>) {
  return vi.waitFor(check, { timeout: 45_000, interval: 50 });
}

/** A project folder, and ways to run the built `watchd` in it. */
export async function createProject({ files, model: script, settings, env }: Setup = {}) {
  const dir = scratchDir(files);
  const fullEnv = { PATH: process.env.PATH, HOME: scratchDir(), ...env };
  const model = await startFakeModel(script ?? [{ status: 418 }]);

  onTestFinished(() => model.close());

  if (script || settings) {
    const named = script && {
      provider: "openai-compatible",
      model: "scripted",
      base_url: model.url,
      prices: { scripted: { input: 1, output: 1 } },
    };

    writeFiles(dir, { "watchd.yaml": JSON.stringify({ ...named, ...settings }, null, 2) });
  }

  /** Leaves the process running, with stdin open. `output` grows as it prints. */
  function start(...args: string[]) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: dir, env: fullEnv });
    const output = { stdout: "", stderr: "" };

    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }

    const ended = new Promise<{ code: number | null } & typeof output>((resolve) => {
      child.on("close", (code) => resolve({ code, ...output }));
    });

    onTestFinished(async () => {
      child.kill("SIGKILL");
      await ended;
    });

    return { child, output, ended };
  }

  function watchd(...args: string[]) {
    const { child, ended } = start(...args);

    child.stdin.end();

    return ended;
  }

  return {
    dir,
    env: fullEnv,
    model,
    start,
    /** Gives `{ code, stdout, stderr }`. */
    watchd,
    /** Adds `--json`, and gives stdout parsed. */
    json: async (...args: string[]) => JSON.parse((await watchd("--json", ...args)).stdout),
    write: (more: Files) => writeFiles(dir, more),
    read: (path: string) => readFileSync(join(dir, path), "utf8"),
    exists: (path: string) => existsSync(join(dir, path)),
  };
}
