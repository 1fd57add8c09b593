import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createWatch } from "@watch/runtime";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { type Files, scratchDir } from "@watch/testing/scratch";
import { startFakeTelegram } from "@watch/testing/telegram";
import { expect, onTestFinished, vi } from "vitest";

const BIN = fileURLToPath(new URL("../../cli/dist/bin.js", import.meta.url));

export const SLOW = { timeout: 240_000 };

/** As if each run were on another machine, where only its lease says that its process lives. */
export const HIDE_RUNNING_PROCESSES = `
  update watch.state set value = replace(value, '"pidSpace":"', '"pidSpace":"far ')
  where kind = 'lease' and name like 'run:%' and name <> 'run:pulse' returning name`;

export function until<Result>(check: () => Result | Promise<Result>, timeout = 90_000) {
  return vi.waitFor(check, { timeout, interval: 200 });
}

export function agent(name: string, frontmatter: string, prompt = "Look around."): Files {
  return { [`agents/${name}.md`]: `---\n${frontmatter}\n---\n${prompt}\n` };
}

export function probeAgent(name: string, frontmatter: string, lua = "return 'Fine.'"): Files {
  return { ...agent(name, `probe: ${name}.lua\n${frontmatter}`, ""), [`agents/${name}.lua`]: lua };
}

export function watchd(dir: string, ...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd: dir, env: { PATH: process.env.PATH, HOME: dir } };

    execFile(process.execPath, [BIN, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

interface Setup {
  url: string;
  files: Files;
  model?: ModelScript;
  settings?: Record<string, unknown>;
}

/** Hosts are processes of the built CLI, each in a folder of its own. */
export async function createFleet({ url, files, model: script, settings }: Setup) {
  const model = await startFakeModel(script ?? [{ status: 418 }]);
  const telegram = await startFakeTelegram({ maxPollMs: 500 });

  const named = script && {
    provider: "openai-compatible",
    model: "scripted",
    base_url: model.url,
    prices: { scripted: { input: 1, output: 1 } },
  };

  const channel = {
    bot_token: telegram.botToken,
    recipients: "7",
    api_root: telegram.apiRoot,
    chunk_pacing_ms: 0,
  };

  const yaml = JSON.stringify({
    store: url,
    ...named,
    reporting: { telegram: channel },
    ...settings,
  });
  const folder = (own: Files = {}) => scratchDir({ "watchd.yaml": yaml, ...files, ...own });
  const dir = folder();
  const owner = await createWatch({ dir, env: {}, settings: { host: "laptop" } });

  onTestFinished(async () => {
    await owner.close({ graceMs: 0 });
    await Promise.all([model.close(), telegram.close()]);
  });

  async function start(command: "up" | "worker", host: string, own?: Files) {
    const hostDir = folder(own);
    const env = { PATH: process.env.PATH, HOME: hostDir };
    const child = spawn(process.execPath, [BIN, command, "--host", host], { cwd: hostDir, env });
    const exited = once(child, "exit");
    let output = "";

    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
      });
    }

    onTestFinished(async () => {
      child.kill("SIGKILL");
      await exited;
    });

    await until(() => expect(output).toMatch(/Ctrl-C stops|watchd:/));
    expect(output).toContain("Ctrl-C stops");

    return {
      dir: hostDir,
      child,
      output: () => output,

      async stop() {
        child.kill("SIGTERM");

        return (await exited)[0];
      },
    };
  }

  return {
    dir,
    model,
    owner,
    start,
    messages: () => telegram.messages.map(({ text }) => text),
    runsOf: async (name: string) => (await owner.runs({ agent: name, limit: 1000 })).reverse(),
  };
}
