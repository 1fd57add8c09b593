import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { type Files, scratchDir, writeFiles } from "@watch/testing/scratch";
import { startFakeTelegram } from "@watch/testing/telegram";
import { onTestFinished, vi } from "vitest";
import { createWatch, type WatchOptions } from "../../src/index.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A model that looks, says all clear and answers, in every run. */
export const allClear = inTurn("watch.list_dir() return watch.all_clear()", "All is well.");

/** A model that runs one script and then answers, in every run. */
export function inTurn(lua: string, text = "Done."): ModelScript {
  return ({ messages }) => (messages.at(-1)?.role === "tool" ? { text } : { lua });
}

export function agentFile(frontmatter: string, prompt = "Look around.") {
  return `---\n${frontmatter}\n---\n${prompt}\n`;
}

/** A probe that raises one finding for each `key|severity|title` line of `state.txt`. */
export const LISTING_PROBE = `
local text = watch.read_file("state.txt")
for key, severity, title in text:gmatch("([^|\\n]+)|([^|\\n]+)|([^\\n]+)") do
  watch.finding{ key = key, severity = severity, title = title, detail = "seen: " .. title }
end
return "Read state.txt."`;

/** The files of an agent that probes every five minutes. */
export function monitor({ prompt = "", frontmatter = "", probe = LISTING_PROBE, state = "" } = {}) {
  return {
    "agents/check.md": agentFile(`schedule: 5m\nprobe: probes/check.lua\n${frontmatter}`, prompt),
    "probes/check.lua": probe,
    "state.txt": state,
  };
}

export const STUCK = "queue|major|Queue is stuck";

export function until<Result>(check: () => Result | Promise<Result>) {
  return vi.waitFor(check, { timeout: 30_000, interval: 25 });
}

interface Setup {
  files?: Files;
  model?: ModelScript;
  /** Laid over settings that name the fake model and the fake Telegram. */
  settings?: Record<string, unknown>;
  now?: string;
  options?: WatchOptions;
}

/** A real project folder and store, with a fake clock, model and Telegram. */
export async function createWorld({ files, model: script, settings, now, options }: Setup = {}) {
  const dir = scratchDir(files);
  const model = await startFakeModel(script ?? [{ status: 418 }]);
  const telegram = await startFakeTelegram({ maxPollMs: 50 });
  const { botToken, apiRoot } = telegram;
  let time = Date.parse(now ?? "2027-03-01T09:00:00Z");

  const clock = {
    now: () => time,
    sleep: () => new Promise<void>((resolve) => setTimeout(resolve, 5)),
  };

  function configure(changes: Record<string, unknown> = {}) {
    const named = script && {
      provider: "openai-compatible",
      model: "scripted",
      base_url: model.url,
      prices: { scripted: { input: 1, output: 1 } },
    };

    const reporting = {
      telegram: { bot_token: botToken, recipients: "7", api_root: apiRoot, chunk_pacing_ms: 0 },
    };

    const all = { timezone: "UTC", ...named, reporting, ...settings, ...changes };

    writeFiles(dir, { "watchd.yaml": JSON.stringify(all, null, 2) });
  }

  async function open() {
    const watch = await createWatch({
      dir,
      clock,
      env: { PATH: process.env.PATH, HOME: dir },
      ...options,
    });

    onTestFinished(() => watch.close({ graceMs: 0 }));

    return watch;
  }

  configure();
  onTestFinished(async () => {
    await Promise.all([model.close(), telegram.close()]);
  });

  const world = {
    dir,
    model,
    telegram,
    watch: await open(),
    open,
    configure,
    write: (more: Files) => writeFiles(dir, more),
    read: (path: string) => readFileSync(join(dir, path), "utf8"),
    exists: (path: string) => existsSync(join(dir, path)),
    messages: () => telegram.messages.map(({ text }) => text),
    now: () => time,

    advance(ms: number) {
      time += ms;
    },

    async restart() {
      await world.watch.close();
      world.watch = await open();
    },

    /** Runs what is due and moves the clock on, `times` over. Gives the runs, oldest first. */
    async tick(times = 1, stepMs = 5 * MINUTE) {
      const runs = [];

      for (let count = 0; count < times; count += 1) {
        runs.push(...(await world.watch.runDue()).reverse());
        time += stepMs;
      }

      return runs;
    },
  };

  return world;
}
