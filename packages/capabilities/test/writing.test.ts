import { chmodSync, linkSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { createCaller } from "./support/caller.js";
import { makePipe } from "./support/special-files.js";

const CONFIG = "'host' => 'db',\n'password' => 'plum-otter-4471', // old\n'port' => 1,\n";

function project(files = {}) {
  const dir = scratchDir({ "config.php": CONFIG, "agents/a.md": "agent\n", ...files });
  const caller = createCaller({
    readRoot: dir,
    storageDir: join(dir, ".watchd/storage"),
    hiddenPaths: [join(dir, ".watchd"), join(dir, "watchd.yaml")],
    protectedPaths: [join(dir, "agents"), join(dir, "goals"), join(dir, ".watchd")],
    limits: { fileBytes: 20_000 },
  });

  return { dir, read: (path) => readFileSync(join(dir, path), "utf8"), ...caller };
}

describe("write_file", () => {
  it("replaces or appends in storage, masked", async () => {
    const { call, read } = project();

    await call("write_file", "reports/a.md", "first\n");
    await call("write_file", "reports/a.md", "second\n");
    await call("write_file", "reports/a.md", "password=plum-otter-4471\n", true);

    expect(read(".watchd/storage/reports/a.md")).toBe("second\npassword=[masked]\n");
    expect(await call("tail_file", "reports/a.md", 1)).toBe("password=[masked]\n");
  });

  it("refuses to leave storage, follow a symlink or fill the disk", async () => {
    const { call, dir, read } = project({ ".watchd/storage/a": "" });
    const storage = join(dir, ".watchd/storage");

    symlinkSync(join(dir, "config.php"), join(storage, "link"));
    symlinkSync(join(dir, "absent"), join(storage, "dangling"));
    symlinkSync(dir, join(storage, "up"));
    makePipe(join(storage, "pipe"));

    for (const path of ["link", "dangling", "up/config.php"]) {
      await expect(call("write_file", path, "x", true)).rejects.toThrow(
        "refusing to write through the symlink",
      );
    }

    await expect(call("write_file", "../../config.php", "x")).rejects.toThrow(
      "outside your storage",
    );
    await expect(call("write_file", join(dir, "config.php"), "x")).rejects.toThrow(
      "outside your storage",
    );
    await expect(call("write_file", ".env", "x")).rejects.toThrow("reserved");
    await expect(call("write_file", "pipe", "x", true)).rejects.toThrow("not a regular file");
    await expect(call("write_file", "a", "x".repeat(20_001))).rejects.toMatchObject({
      code: "too_large",
    });
    expect(read("config.php")).toBe(CONFIG);
  });
});

describe("edit_file", () => {
  it("previews a masked diff, then edits around the secret", async () => {
    const { call, preview, read } = project();
    const edit = ["edit_file", "config.php", "// old", "// $& new"];

    expect(await preview(...edit)).toMatchObject({
      format: "diff",
      text: [
        ...["--- a/config.php", "+++ b/config.php", "@@ -1,3 +1,3 @@", " 'host' => 'db',"],
        ...[
          "-'password' => '[masked]', // old",
          "+'password' => '[masked]', // $& new",
          " 'port' => 1,\n",
        ],
      ].join("\n"),
    });
    expect(read("config.php")).toBe(CONFIG);

    await call(...edit);
    expect(read("config.php")).toBe(CONFIG.replace("old", () => "$& new"));
  });

  it("has a fingerprint that follows the target, even in a masked value", async () => {
    const { dir, preview } = project();
    const fingerprint = async (path) =>
      (await preview("edit_file", { path, content: "x" })).fingerprint;
    const before = [await fingerprint("config.php"), await fingerprint("new.txt")];

    expect(await fingerprint("config.php")).toBe(before[0]);
    writeFiles(dir, { "config.php": CONFIG.replace("4471", "4472"), "new.txt": "" });

    expect(await fingerprint("config.php")).not.toBe(before[0]);
    expect(await fingerprint("new.txt")).not.toBe(before[1]);
  });

  it("shows every line of a rewrite, however large", async () => {
    const lines = (letter) =>
      Array.from({ length: 1500 }, (_, index) => `${letter}${index}\n`).join("");
    const { text } = await project({ big: lines("a") }).preview("edit_file", {
      path: "big",
      content: lines("b"),
    });

    expect(text.match(/^(?:-a|\+b)\d+$/gm)).toHaveLength(3000);
  });

  it("keeps a file's mode, byte order mark and line ends", async () => {
    const { call, dir, read } = project({ "bin/run": "\uFEFFa\r\nb\r\nb\r\n" });
    chmodSync(join(dir, "bin/run"), 0o750);

    await call("edit_file", "bin/run", "b\n", "c\nd\n", { all: true });

    expect(read("bin/run")).toBe("\uFEFFa\r\nc\r\nd\r\nc\r\nd\r\n");
    expect(statSync(join(dir, "bin/run")).mode & 0o777).toBe(0o750);
    expect(readdirSync(join(dir, "bin"))).toEqual(["run"]);
  });

  it("creates a file with its folders", async () => {
    const { call, read } = project();

    expect(await call("edit_file", { path: "a/b.txt", content: "x" })).toBe("Created a/b.txt.");
    expect(read("a/b.txt")).toBe("x");
  });

  it.each([
    [["config.php", "nowhere", "x"], "not there"],
    [["config.php", "'plum", "x"], "not there"],
    [["config.php", "=>", "x"], "occurs 3 times"],
    [["config.php", "'[masked]'", "''"], "hidden secret"],
    [[{ path: "config.php", content: "'password' => '[masked]'" }], "hidden secret"],
    [["config.php", "a whole new file"], "for a whole file"],
    [["absent.php", "a", "b"], "does not exist"],
    [["latin.txt", "a", "b"], "not UTF-8"],
  ])("refuses %j", async (args, message) => {
    const { call, preview, read } = project({ "latin.txt": Buffer.from([0x61, 0xe9]) });

    await expect(preview("edit_file", ...args)).rejects.toThrow(message);
    await expect(call("edit_file", ...args)).rejects.toThrow(message);
    expect(read("config.php")).toBe(CONFIG);
  });

  it("never touches a protected path, however it is spelled", async () => {
    const { call, preview, dir, read } = project({ "shared/b.md": "agent\n" });

    symlinkSync("agents", join(dir, "alias"));
    symlinkSync("goals/new.md", join(dir, "dangling"));
    symlinkSync("../shared/b.md", join(dir, "agents/b.md"));
    linkSync(join(dir, "agents/a.md"), join(dir, "hard.md"));

    const paths = [
      ...[
        "agents/a.md",
        "./x/../agents//a.md",
        "AGENTS/a.md",
        join(dir, "agents/a.md"),
        "goals/new.md",
      ],
      ...[
        "alias/a.md",
        "dangling",
        "shared/b.md",
        "watchd.yaml",
        ".watchd/storage/a",
        ".git/hooks/pre-commit",
        ".env",
        "../a",
      ],
    ];

    for (const path of paths) {
      for (const attempt of [preview, call]) {
        await expect(attempt("edit_file", { path, content: "x" }), path).rejects.toMatchObject({
          code: "denied",
        });
      }
    }

    await call("edit_file", { path: "hard.md", content: "x" });
    expect(read("agents/a.md")).toBe("agent\n");
  });
});
