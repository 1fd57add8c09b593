import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { createCaller } from "./support/caller.js";
import { makePipe, withoutPrivileges } from "./support/special-files.js";

function project() {
  const dir = scratchDir({
    "app/src/a.js": "needle\n",
    "app/.env": "needle\n",
    "app/.env.production": "needle\n",
    "app/certs/Site.PEM": "needle\n",
    "app/.git/config": "needle\n",
    "app/.ssh/config": "needle\n",
    "app/watchd.yaml": "needle\n",
    "app/.watchd/logs/audit.log": "needle\n",
    "app/.watchd/storage/notes.md": "noted\n",
    "app-old/outside.txt": "needle\n",
    "logs/nginx.log": "served\n",
  });
  const readRoot = join(dir, "app");

  symlinkSync(".env", join(readRoot, "settings.txt"));
  symlinkSync("../app-old", join(readRoot, "old"));
  symlinkSync("src/a.js", join(readRoot, ".env.link"));

  const options = {
    readRoot,
    extraRoots: [join(dir, "logs")],
    storageDir: join(readRoot, ".watchd/storage"),
    hiddenPaths: [join(readRoot, "watchd.yaml"), join(readRoot, ".watchd")],
  };

  return { dir, options, ...createCaller(options) };
}

const READERS = {
  read_file: (path) => [path],
  tail_file: (path) => [path],
  file_size: (path) => [path],
  list_dir: (path) => [path],
  glob: (path) => [path],
  search_content: (path) => ["needle", path],
};

const REFUSED = [
  ...[".env", ".env.production", ".ENV", "src/../.env", "certs/Site.PEM", ".git/config", ".ssh"],
  ...["watchd.yaml", ".watchd/logs/audit.log", ".watchd/storage/../logs/audit.log"],
  ...[
    "settings.txt",
    ".env.link",
    "old/outside.txt",
    "old/absent.txt",
    "../app-old/outside.txt",
    "/",
  ],
];

describe.each(Object.entries(READERS))("%s", (name, argumentsFor) => {
  it("refuses secret, hidden and outside paths, and that is no look", async () => {
    const { call, looks } = project();

    for (const path of REFUSED) {
      await expect(call(name, ...argumentsFor(path)), path).rejects.toMatchObject({
        code: "denied",
      });
    }

    expect(looks).toEqual([]);
  });

  it("refuses a NUL byte", async () => {
    await expect(project().call(name, ...argumentsFor("a\0b"))).rejects.toThrow("NUL");
  });
});

it("leaves refused paths out of listings and searches", async () => {
  const { call } = project();
  const pathsOf = (items) => items.map(({ path }) => path);

  expect(pathsOf((await call("list_dir")).entries)).toEqual(["certs", "src"]);
  expect(pathsOf((await call("glob", "**")).matches)).toEqual(["src/a.js"]);
  expect(pathsOf((await call("search_content", "needle")).matches)).toEqual(["src/a.js"]);
});

it("reads extra roots by absolute path, and storage by either name", async () => {
  const { call, dir } = project();
  const log = join(dir, "logs/nginx.log");

  expect(await call("read_file", log)).toBe("served\n");
  expect((await call("glob", join(dir, "logs/*.log"))).matches).toMatchObject([{ path: log }]);
  expect(await call("read_file", ".watchd/storage/notes.md")).toBe("noted\n");
  expect(await call("read_file", "notes.md")).toBe("noted\n");
});

it("guards a root that is itself a symlink, and names each source one way", async () => {
  const { dir, options } = project();
  const current = join(dir, "current");
  symlinkSync("app", current);

  const { call, looks } = createCaller({ ...options, readRoot: current });

  await call("read_file", "./src//a.js");
  await call("tail_file", join(current, "src/a.js"));

  expect(looks).toEqual([{ source: "src/a.js" }, { source: "src/a.js" }]);
  await expect(call("read_file", join(current, "watchd.yaml"))).rejects.toThrow("off limits");
});

it.each(["read_file", "tail_file", "file_size", "search_content"])(
  "%s refuses a pipe at once",
  async (name) => {
    const { call, options } = project();
    makePipe(join(options.readRoot, "pipe"));

    await expect(call(name, ...READERS[name]("pipe"))).rejects.toThrow("pipe, socket or device");
  },
);

it("tells a wrong guess from a source that cannot be read", async () => {
  const readRoot = scratchDir({ "closed.log": "x\n", "logs/app.log": "x\n", "src/a.js": "x\n" });
  const { call, looks } = createCaller({ readRoot });

  await expect(call("read_file", "absent.log")).rejects.toMatchObject({ code: "not_found" });
  expect(await call("glob", "absent/*.log")).toMatchObject({ total: 0 });
  expect(looks).toEqual([]);

  chmodSync(join(readRoot, "closed.log"), 0);
  chmodSync(join(readRoot, "logs"), 0);
  onTestFinished(() => chmodSync(join(readRoot, "logs"), 0o755));

  await withoutPrivileges(readRoot, async () => {
    await expect(call("tail_file", "closed.log")).rejects.toMatchObject({ code: "unreadable" });
    expect(await call("glob", "**/*.log")).toMatchObject({ total: 1, unreadable: ["logs"] });
    expect(await call("glob", "s*/*.js")).not.toHaveProperty("unreadable");
  });

  expect(looks.filter(({ failure }) => failure)).toEqual([
    { source: "closed.log", failure: "closed.log could not be read: permission denied." },
    { source: "logs", failure: "logs could not be read: permission denied." },
  ]);
});
