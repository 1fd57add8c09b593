import { createWatch } from "@watch/runtime";
import { execOf } from "@watch/testing/hidden-characters";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { type Files, scratchDir, writeFiles } from "@watch/testing/scratch";
import { onTestFinished } from "vitest";
import { serveDashboard } from "../src/index.js";

export const TOKEN = "a-token-for-the-tests";

export function agentFile(frontmatter: string, prompt = "Look around.") {
  return `---\n${frontmatter}\n---\n${prompt}\n`;
}

export function inTurn(lua: string, text = "Done."): ModelScript {
  return ({ messages }) => (messages.at(-1)?.role === "tool" ? { text } : { lua });
}

/** A real project, store and server, with a fake model. */
export async function createSite(files: Files = {}, script?: ModelScript, settings = {}) {
  const dir = scratchDir(files);
  const model = await startFakeModel(script ?? [{ status: 418 }]);
  const named = script && {
    provider: "openai-compatible",
    model: "scripted",
    base_url: model.url,
    prices: { scripted: { input: 10, output: 10 } },
  };

  writeFiles(dir, { "watchd.yaml": JSON.stringify({ timezone: "UTC", ...named, ...settings }) });
  onTestFinished(() => model.close());

  /** A watch that shares only the folder with the others, as one in another process does. */
  async function open() {
    const watch = await createWatch({ dir, env: { PATH: process.env.PATH, HOME: dir } });

    onTestFinished(() => watch.close({ graceMs: 0 }));

    return watch;
  }

  const watch = await open();
  const server = await serveDashboard(watch, { token: TOKEN });
  const { origin } = new URL(server.url);
  const headers = { authorization: `Bearer ${TOKEN}` };

  onTestFinished(server.close);

  return {
    dir,
    watch,
    open,
    server,
    origin,
    get: (path: string) => fetch(origin + path, { headers }),
    read: async (path: string) => (await fetch(origin + path, { headers })).text(),
    post: (path: string, form: Record<string, string>) =>
      fetch(origin + path, { method: "POST", headers, body: new URLSearchParams(form) }),
  };
}

/** Its agent `fix` proposes one command. */
export function createGatedSite(command = "echo ran >> ran.txt") {
  return createSite(
    { "agents/fix.md": agentFile("gate: true\nverify: test -f ran.txt") },
    inTurn(execOf(command), "This fixes it."),
  );
}

export const DISK_AGENT = {
  "agents/disk.md": agentFile("probe: disk.lua", ""),
  "disk.lua": 'watch.list_dir() watch.finding{key="disk", severity="major", title="Disk <b>full"}',
};
