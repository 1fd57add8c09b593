import { createWatch } from "@watch/runtime";
import { scratchRepository } from "@watch/testing/git";
import { expect, onTestFinished, test } from "vitest";
import { tokensOf } from "../src/reader.js";
import { fakeModel, play, settingsFor, stageOf } from "./support.js";

const OPTIONAL = [
  "sql",
  "introspect",
  "git_diff",
  "list_pr",
  "open_pr",
  "edit_file",
  "exec",
  "remember",
];

test("the fixed prompt, with every function on, is under 2,000 tokens", async () => {
  const { dir, commit } = scratchRepository();
  const model = await fakeModel([{ text: "Done." }]);

  commit("Start", {
    artisan: "",
    "shop.db": "",
    "agents/all.md": "---\nmemory: true\ntools: [default, edit_file, exec]\n---\nLook.",
  });

  const settings = {
    ...settingsFor(model),
    databases: { shop: "sqlite:shop.db" },
    github: { token: "not-a-real-token", repo: "acme/shop", api_url: model.url },
  };

  const watch = await createWatch({ dir, settings, env: { PATH: process.env.PATH } });

  onTestFinished(() => watch.close());
  await watch.run("all");

  const [{ system, body }] = model.requests;

  for (const name of OPTIONAL) {
    expect(system).toMatch(new RegExp(`^watch\\.${name}\\(`, "m"));
  }

  expect(tokensOf(system, body.tools)).toBeLessThan(2000);
});

test("a first prompt stays under 5,000 tokens whatever there is to show, and says what it left out", async () => {
  const stage = await stageOf("bad-commit");
  const { app } = stage;
  const word = () => app.dice.hex(6).replace(/\d/g, (digit) => "ghijklmnop"[digit]);
  const lines = (count, write) => Array.from({ length: count }, write).join("\n");

  app.homePage = lines(200, () => `<p>支払いサービスは応答しませんでした ${word()}</p>`);
  app.commit("Rewrite all", 30, {
    "src/big.js": lines(2000, () => `const ${word()} = load("${app.dice.hex(12)}");`),
    "src/small.js": "openTheDoor();\n",
  });

  for (let count = 0; count < 90; count++) {
    app.log(20, ["error", "warning", "info"][count % 3], `${word()} ${word()} took ${count} ms`);
  }

  const [{ body, prompt }] = (await play(stage, [{ text: "Done." }])).requests;

  expect(tokensOf(body.messages, body.tools)).toBeLessThan(5000);
  expect(prompt).toContain("+openTheDoor();");
  expect(prompt).toMatch(/Left out: \d+ lines\. Read them with watch\.git_diff\('\w+\.\.HEAD'/);
  expect(prompt).toMatch(/Left out: \d+ kinds/);
});
