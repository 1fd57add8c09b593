import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createProject } from "./watchd.js";

/** Anything else is bundled, or comes by `await import()` where it is first needed. */
const LIGHT = /^(@watch\/(?!sandbox|dashboard|fleet)\w+|zod|libsql)$/;

const HOOK = `import { appendFileSync } from "node:fs";
import { isBuiltin } from "node:module";

export function resolve(name, context, next) {
  if (!isBuiltin(name) && !/^(file:|\\.)/.test(name)) appendFileSync("loaded.txt", name + "\\n");
  return next(name, context);
}`;

it("status loads no heavy package, whatever the settings name", async () => {
  const project = await createProject({
    files: {
      "register.mjs":
        'import { register } from "node:module"; register("./hook.mjs", import.meta.url);',
      "hook.mjs": HOOK,
      "agents/health.md": "---\nschedule: 5m\nprobe: builtin:health\n---\nLook.",
    },
    model: [],
    settings: {
      reporting: {
        telegram: { bot_token: "1:unused", recipients: "7", api_root: "http://127.0.0.1:9" },
      },
    },
    env: { NODE_OPTIONS: "--import ./register.mjs" },
  });

  expect(await project.watchd("status")).toMatchObject({ code: 0, stderr: "" });

  const loaded = new Set(readFileSync(join(project.dir, "loaded.txt"), "utf8").trim().split("\n"));

  expect(loaded).toContain("@watch/runtime");
  expect([...loaded].filter((name) => !LIGHT.test(name))).toEqual([]);
});
