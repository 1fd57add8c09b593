import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createWatch } from "@watch/runtime";
import { execOf } from "@watch/testing/hidden-characters";
import { type ModelScript, startFakeModel } from "@watch/testing/model";
import { type Files, scratchDir, writeFiles } from "@watch/testing/scratch";
import { decodeHTML } from "entities";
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
export async function createSite(
  files: Files = {},
  script?: ModelScript,
  settings = {},
  options = {},
) {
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
    const watch = await createWatch({
      dir,
      env: { PATH: process.env.PATH, HOME: dir },
      ...options,
    });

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
    model,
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

const MINUTE_MS = 60_000;

/** A shop whose queue is measured over two hours, with a pause, and which then has a bad deploy. */
export async function createBrokenSite(script?: ModelScript) {
  let now = Date.parse("2027-03-01T01:00:00Z");

  const files = {
    "agents/health.md": agentFile("probe: builtin:health", ""),
    "agents/queue.md": agentFile("probe: queue.lua", ""),
    "queue.lua": 'watch.record("queue:mail:waiting", 4)',
    "cart.js": "export const total = (cart) =>\n\n\tcart.total;\n",
    "logs/app.log": "2027-03-01T00:59:00Z INFO started\n",
  };
  const site = await createSite(
    files,
    script,
    { tools: { system_metrics: false } },
    { clock: { now: () => now } },
  );

  function commit(subject: string) {
    const date = new Date(now).toISOString();
    const env = { PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const author = ["-c", "user.name=Shop", "-c", "user.email=shop@example.test"];

    for (const args of [["init"], ["add", "cart.js"], [...author, "commit", "-m", subject]]) {
      execFileSync("git", args, { cwd: site.dir, env, stdio: "pipe" });
    }
  }

  async function look(agent: string, afterMinutes: number) {
    now += afterMinutes * MINUTE_MS;

    return site.watch.run(agent);
  }

  commit("Open the shop");
  await look("health", 0);

  for (const minutes of [0, 5, 5, 5, 5, 5, 5, 5, 80, 5]) {
    await look("queue", minutes);
  }

  writeFiles(site.dir, { "cart.js": "export const total = (cart) =>\n\n\tcart.coupon.total;\n" });
  commit("Add <i>coupons");

  const error = `2027-03-01T03:01:00Z ERROR TypeError: no <b>coupon\n    at total (${site.dir}/cart.js:3:15)\n`;

  appendFileSync(join(site.dir, "logs/app.log"), error.repeat(12));
  await look("health", 5);

  return { ...site, look };
}

/** The words of a page, or of its element with this id. */
export function wordsOf(html: string, id = "main") {
  const [element] = new RegExp(`<(\\w+) id="${id}".*?</\\1>`, "s").exec(html) ?? [""];

  return decodeHTML(element.replace(/<.*?>/gs, " ").replace(/\s+/g, " ").trim());
}
