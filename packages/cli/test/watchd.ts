import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { type Files, scratchDir, writeFiles } from "@watch/testing/scratch";
import { expect, onTestFinished, vi } from "vitest";

// A test here starts up to twenty processes. The limit only catches a hang.
vi.setConfig({ testTimeout: 240_000 });

export const BIN = fileURLToPath(new URL("../dist/bin.js", import.meta.url));

/** Pseudo-terminals come from util-linux's `script`. */
export const hasTerminal = String(spawnSync("script", ["--version"]).stdout).includes("util-linux");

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
  return vi.waitFor(check, { timeout: 120_000, interval: 50 });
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

  function launch(command: string, args: string[]) {
    const child = spawn(command, args, { cwd: dir, env: fullEnv });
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

  /** Leaves the process running, with stdin open. `output` grows as it prints. */
  function start(...args: string[]) {
    return launch(process.execPath, [BIN, ...args]);
  }

  /** As `start`, in a pseudo-terminal. All that it shows arrives as stdout. */
  function startInTerminal(...args: string[]) {
    const words = [process.execPath, BIN, ...args].map((word) => `'${word}'`);
    const started = launch("script", ["-qec", `exec ${words.join(" ")}`, "/dev/null"]);

    async function answer(prompt: string, keys: string) {
      await until(() => expect(started.output.stdout).toContain(prompt));
      started.child.stdin.write(keys);
    }

    return { ...started, answer };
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
    startInTerminal,
    /** Gives `{ code, stdout, stderr }`. */
    watchd,
    /** Adds `--json`, and gives stdout parsed. */
    json: async (...args: string[]) => JSON.parse((await watchd("--json", ...args)).stdout),
    write: (more: Files) => writeFiles(dir, more),
    read: (path: string) => readFileSync(join(dir, path), "utf8"),
    exists: (path: string) => existsSync(join(dir, path)),
  };
}
