import { expect, it } from "vitest";
import { createProject, hasTerminal } from "./watchd.js";

const files = {
  ".env": "APP_URL=https://shop.test\nDATABASE_URL=postgres://shop:plum-otter@db.test/shop\n",
};

const FOUND = /^urls:\n {2}- https:\/\/shop.test\ndatabases:\n {2}shop: "?\$\{DATABASE_URL\}/m;

it("discover lists what it finds without its secrets, and writes it only with --write", async () => {
  const { watchd, read } = await createProject({ files: { ...files, "watchd.yaml": "# mine\n" } });
  const { stdout } = await watchd("discover");

  expect(stdout).toMatch(FOUND);
  expect(stdout).not.toContain("plum-otter");
  expect(read("watchd.yaml")).toBe("# mine\n");

  expect((await watchd("discover", "--write")).stdout).toContain("Added what was found");
  expect(read("watchd.yaml")).toMatch(/^# mine\n/);
  expect(read("watchd.yaml")).toMatch(FOUND);
});

it("init with nobody to ask takes what it finds only with --yes", async () => {
  const { watchd, read } = await createProject({ files });

  expect((await watchd("init")).stdout).toContain("watchd discover --write");
  expect(read("watchd.yaml")).not.toMatch(FOUND);

  await watchd("init", "--yes");
  expect(read("watchd.yaml")).toMatch(FOUND);
});

it.skipIf(!hasTerminal).each([
  ["Enter", "\r", true],
  ["no", "no\r", false],
])("init shows the list and asks once: %s", async (_name, keys, isWritten) => {
  const { startInTerminal, read } = await createProject({ files });
  const { answer, ended } = startInTerminal("init", "--channel", "slack");

  await answer("Enter for none", "\r");
  await answer("Watch these?", keys);

  expect((await ended).stdout).toMatch(/https:\/\/shop.test.*Watch these\?/s);
  expect(FOUND.test(read("watchd.yaml"))).toBe(isWritten);
});
