import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchRepository } from "@watch/testing/git";
import { recordingChannel } from "../incidents/support.js";
import { fakeHost } from "../probes/support.js";
import { createWorld, DAY, MINUTE } from "../watch/world.js";

const HEALTH = readFileSync(new URL("../../assets/agents/health.md", import.meta.url), "utf8");

export const cart = (body) =>
  `export function total(cart) {\n  const items = cart.items;\n  ${body}\n}\n`;

export const CRASH = `ERROR TypeError: Cannot read properties of undefined (reading 'map')
    at total (/srv/shop/src/cart.js:3:16)`;

/** The bundled health agent after its first look at a repository. The model runs `shop.answer`. */
export async function createShop({ settings = {}, history = [], agent = HEALTH } = {}) {
  const { options, ...channel } = recordingChannel();
  const shop = { answer: () => ({ lua: "watch.finish{all_clear=true}" }) };

  const world = await createWorld({
    files: { "agents/health.md": agent, "logs/app.log": "", "src/cart.js": cart("return 0;") },
    model: (request) => shop.answer(request),
    settings: { tools: { introspect: false }, ...settings },
    options: { ...options, capabilities: [fakeHost()] },
  });

  const { git } = scratchRepository(world.dir);

  function commit(subject, files, ageMs = MINUTE) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
    const date = new Date(world.now() - ageMs).toISOString();

    world.write(files);
    git("add", "src", ...Object.keys(files));
    execFileSync("git", [...identity, "commit", "--message", subject], {
      cwd: world.dir,
      env: { PATH: process.env.PATH, GIT_COMMITTER_DATE: date },
    });

    return git("rev-parse", "--short=12", "HEAD");
  }

  function log(text, ageMs = MINUTE) {
    const time = new Date(world.now() - ageMs).toISOString();

    appendFileSync(join(world.dir, "logs/app.log"), `${time} ${text}\n`);
  }

  commit("Open the shop", {}, 90 * DAY);

  for (const [text, ageMs] of history) {
    log(text, ageMs);
  }

  await world.tick();

  const prompts = () =>
    world.model.requests
      .filter(({ messages }) => messages.length === 1)
      .map(({ prompt }) => prompt);

  return Object.assign(shop, world, channel, { commit, log, git, prompts });
}
