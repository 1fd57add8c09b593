import { createWatch } from "@watch/runtime";
import { scratchRepository } from "@watch/testing/git";
import { expect, onTestFinished, test } from "vitest";
import { fakeModel, settingsFor, tokensOf } from "./support.js";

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
