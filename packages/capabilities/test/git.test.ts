import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratchRepository } from "@watch/testing/git";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { createCaller } from "./support/caller.js";
import { KEY_BODY, PRIVATE_KEY } from "./support/secret-samples.js";

const SETTINGS = "COLOUR=walnut-heron\nSIZE=large\nSHAPE=round\nWEIGHT=light\n";

function history() {
  const repository = scratchRepository();
  const first = repository.commit("Start", { "a.js": "one\n", "old name.js": "same\n" });

  repository.git("mv", "old name.js", "néw.js");
  repository.commit("Rename", { "logo.png": "\0" });
  repository.commit("Change a", { "a.js": "one\ntwo\n" });

  return { ...repository, first, ...createCaller({ readRoot: repository.dir }) };
}

describe("git_changes", () => {
  it("lists commits, newest first, with their files", async () => {
    const { call, commit, looks } = history();
    const head = commit("Nothing");
    const { commits } = await call("git_changes", 3);

    expect(commits).toMatchObject([
      { subject: "Nothing", author: "Test", files: [] },
      { subject: "Change a", files: [{ path: "a.js", status: "modified", added: 1, removed: 0 }] },
      {
        subject: "Rename",
        files: [{ path: "logo.png" }, { path: "néw.js", old_path: "old name.js" }],
      },
    ]);
    expect(head.startsWith(commits[0].hash)).toBe(true);
    expect(looks).toEqual([{ source: "git" }]);
  });

  it("tells no history from a broken one", async () => {
    const plain = createCaller({ readRoot: scratchDir() });
    await expect(plain.call("git_changes")).rejects.toMatchObject({ code: "not_found" });
    expect(plain.looks).toEqual([]);

    expect(await createCaller({ readRoot: scratchRepository().dir }).call("git_changes")).toEqual({
      commits: [],
    });

    const broken = history();
    rmSync(join(broken.dir, ".git/objects", broken.first.slice(0, 2), broken.first.slice(2)));
    await expect(broken.call("git_changes")).rejects.toMatchObject({ code: "unreadable" });
    expect(broken.looks).toEqual([{ source: "git", failure: expect.stringContaining("history") }]);
  });
});

it("says that git is missing only where there is a history to read", async () => {
  const env = { PATH: scratchDir() };

  await expect(createCaller({ readRoot: history().dir, env }).call("git_changes")).rejects.toThrow(
    "git is not installed",
  );
  await expect(
    createCaller({ readRoot: scratchDir(), env }).call("git_changes"),
  ).rejects.toMatchObject({ code: "not_found" });
});

describe("git_diff", () => {
  it("gives the patches of a commit, a range or the last few", async () => {
    const { call, first } = history();
    const pathsOf = async (...args) =>
      (await call("git_diff", ...args)).files.map(({ path }) => path);

    expect((await call("git_diff")).files).toEqual([
      {
        path: "a.js",
        status: "modified",
        added: 1,
        removed: 0,
        patch: "@@ -1 +1,2 @@\n one\n+two\n",
      },
    ]);
    expect(await pathsOf(first)).toEqual(["a.js", "old name.js"]);
    expect(await pathsOf("HEAD~2..HEAD~1")).toEqual(["logo.png", "néw.js"]);
    expect(await pathsOf(`${first}...`)).toEqual(["a.js", "logo.png", "néw.js"]);
    expect(await pathsOf(50, "a.js")).toEqual(["a.js"]);
  });

  it("takes a count that is written as text", async () => {
    const repository = scratchRepository();

    for (const name of ["a", "b", "c"]) {
      repository.commit(name, { [`${name}.js`]: "1\n" });
    }

    const { call } = createCaller({ readRoot: repository.dir });

    expect((await call("git_diff", "2")).total).toBe(2);
    expect((await call("git_diff", "10")).total).toBe(3);
  });

  it.each(["--output=made", "HEAD:a.js", "HEAD..--output=made", "nowhere", "HEAD~99"])(
    "refuses the revision %s",
    async (revision) => {
      const { call, dir, looks } = history();

      await expect(call("git_diff", revision)).rejects.toThrow("there is no commit");
      expect(existsSync(join(dir, "made"))).toBe(false);
      expect(looks).toEqual([]);
    },
  );

  it("hides denied files through renames, copies and later deletion", async () => {
    const { dir, git, commit } = scratchRepository();
    const { call } = createCaller({ readRoot: dir, hiddenPaths: [join(dir, "watchd.yaml")] });

    commit("Under a plain name", { "draft.txt": SETTINGS, thing: "a file\n" });
    git("mv", "draft.txt", ".env");
    commit("Into place", { "watchd.yaml": "walnut-heron" });
    commit("Copy", { "copy.txt": SETTINGS });
    git("rm", "copy.txt", "thing");
    commit("A file becomes a folder", { "thing/.env.local": "A=walnut-heron\n" });
    git("mv", ".env", "moved.txt");
    commit("Move and change", { "moved.txt": `${SETTINGS}A=1\n` });

    for (const revision of [0, 1, 2, 3, 4].map((back) => `HEAD~${back}`)) {
      const result = await call("git_diff", revision);

      expect(JSON.stringify(result), revision).not.toContain("walnut");
      expect(result.hidden).toBeGreaterThan(0);
    }

    await expect(call("git_diff", "HEAD", "moved.txt")).rejects.toThrow("changes no file");
    await expect(call("git_diff", "HEAD", ".env")).rejects.toMatchObject({ code: "denied" });
    expect(JSON.stringify(await call("git_changes"))).not.toMatch(/\.env|watchd/);
  });

  it("masks patches and subjects, and keeps the patch's shape", async () => {
    const { dir, commit } = scratchRepository();
    const { call } = createCaller({ readRoot: dir });

    commit("Add", { "a.txt": `${PRIVATE_KEY}1\n2\n` });
    commit("Set password=plum-otter-4471", { "a.txt": `${PRIVATE_KEY}1\n2\npassword: letmein\n` });

    const everything = JSON.stringify([
      await call("git_diff", "HEAD~1"),
      await call("git_diff"),
      await call("git_changes"),
    ]);

    expect(
      [...KEY_BODY, "plum", "letmein"].filter((secret) => everything.includes(secret)),
    ).toEqual([]);
    expect(everything).toContain("\\n+[masked]\\n+[masked]\\n");
  });

  it("says when a patch is too large", async () => {
    const { dir, commit } = scratchRepository();
    commit("Add", { big: "x\n".repeat(1000), small: "y\n" });

    expect(
      await createCaller({ readRoot: dir, limits: { fileBytes: 500 } }).call("git_diff"),
    ).toMatchObject({
      files: [{ patch: expect.stringContaining("too large") }, { patch: "@@ -0,0 +1 @@\n+y\n" }],
      truncated: true,
    });
  });
});

it("shows only the application's part of a larger repository", async () => {
  const { dir, commit } = scratchRepository();
  const { call } = createCaller({ readRoot: join(dir, "shop") });

  commit("Both", { "shop/a.js": "a\n", "blog/b.js": "b\n" });
  commit("Elsewhere", { "blog/b.js": "c\n" });

  expect((await call("git_changes")).commits).toMatchObject([
    { subject: "Both", files: [{ path: "a.js" }] },
  ]);
  expect((await call("git_diff", 2)).files).toMatchObject([
    { path: "a.js", patch: "@@ -0,0 +1 @@\n+a\n" },
  ]);
});

it("runs no program that the repository's settings name", async () => {
  const { dir, git, commit, call } = history();
  const tools = scratchDir();
  const [program, marker] = [join(tools, "program"), join(tools, "ran")];

  commit("Attributes", { ".gitattributes": "* diff=x filter=x\n", "a.js": "three\n" });
  writeFiles(tools, { program: `#!/bin/sh\ntouch ${marker}\n` });
  chmodSync(program, 0o755);
  writeFiles(dir, { "a.js": "uncommitted\n" });

  for (const key of [
    "core.fsmonitor",
    "core.pager",
    "diff.external",
    "diff.x.command",
    "diff.x.textconv",
    "filter.x.clean",
    "gpg.program",
  ]) {
    git("config", key, program);
  }

  expect((await call("git_changes")).commits).toHaveLength(4);
  expect((await call("git_diff", "HEAD", "a.js")).files[0].patch).toContain("+three");
  expect(existsSync(marker)).toBe(false);

  git("diff");
  expect(existsSync(marker)).toBe(true);
});
