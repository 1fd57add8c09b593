import { join } from "node:path";
import { inspect } from "node:util";
import { startFakeGitHub } from "@watch/testing/github";
import { serveOnLoopback } from "@watch/testing/loopback";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { createMask, readPullRequestState, signatureOf } from "../src/index.js";
import { createCaller } from "./support/caller.js";

const SECRET = "plum-otter-4471";
const FIRST_URL = "https://github.test/acme/shop/pull/1";
const CART = "// cart\n\n\n\nconst limit = 1;\n";
const FIX = { path: "src/cart.js", find: "limit = 1", replace: "limit = 2" };

const FILES = {
  "src/cart.js": CART,
  "bin/run": { content: "#!/bin/sh\n", mode: "100755" },
  "config.php": `'password' => '${SECRET}',\n'debug' => true,\n`,
  "windows.txt": "\uFEFFone\r\ntwo\r\n",
  "latin.txt": { content: Buffer.from("café", "latin1"), mode: "100644" },
  link: { content: ".github", mode: "120000" },
  vendored: { content: "", mode: "160000" },
};

async function setUp({ github: overrides, ...options } = {}) {
  const github = await startFakeGitHub(FILES);
  const opened = [];
  const caller = createCaller({
    mask: createMask({ secrets: [SECRET] }),
    github: { ...github.options, onOpened: (pull) => opened.push(pull), ...overrides },
    ...options,
  });

  return {
    ...caller,
    github,
    opened,
    propose: (files, base) => caller.call("open_pr", "Fix it", "Because.", files, base),
    proposed: (path) => github.filesOn(github.pulls.at(-1).head)[path],
  };
}

const addPulls = ({ pulls }, count, fields = {}) => {
  for (let index = 0; index < count; index += 1) {
    const number = pulls.length + 1;

    pulls.push({
      number,
      title: "Other",
      head: `b${number}`,
      base: "main",
      state: "open",
      ...fields,
    });
  }
};

it.each([undefined, { token: "", repo: "a/b" }, { token: "t", repo: "" }])(
  "has no pull request functions with %j",
  (github) => {
    expect(createCaller({ github }).capabilities.filter(({ name }) => /_pr$/.test(name))).toEqual(
      [],
    );
  },
);

describe("open_pr", () => {
  it("makes one commit on a new branch, keeping modes and other files", async () => {
    const { github, propose, opened, capabilities } = await setUp();
    const before = github.filesOn("main");
    const mainSha = github.branches.get("main");
    const files = [
      FIX,
      { path: "./bin//run", content: "exit\n" },
      { path: "docs\\é.md", content: "" },
    ];

    expect(await propose(files)).toBe(FIRST_URL);

    const [{ head, ...pull }] = github.pulls;

    expect(pull).toMatchObject({ title: "Fix it", body: "Because.", base: "main" });
    expect(github.headOf(head)).toMatchObject({ message: "Fix it", parents: [mainSha] });
    expect(github.branches.get("main")).toBe(mainSha);
    expect(github.filesOn(head)).toEqual({
      ...before,
      "src/cart.js": { content: CART.replace("1", "2"), mode: "100644" },
      "bin/run": { content: "exit\n", mode: "100755" },
      "docs/é.md": { content: "", mode: "100644" },
    });
    expect(opened).toEqual([{ number: 1, url: FIRST_URL }]);
    expect(capabilities.map(signatureOf)).toContain("open_pr(title, body, files, base?)");
  });

  it("edits against the chosen base", async () => {
    const { github, propose, proposed } = await setUp();

    github.commit({ "src/cart.js": "limit = 1 // old\n" }, "release/1");
    await propose([FIX], "release/1");

    expect(github.pulls[0].base).toBe("release/1");
    expect(proposed("src/cart.js").content).toBe("limit = 2 // old\n");
    await expect(propose([FIX], "nope")).rejects.toThrow("there is no branch nope");
  });

  it("keeps a file's line endings and byte order mark", async () => {
    const { propose, proposed } = await setUp();

    await propose({ path: "windows.txt", edits: [{ find: "one\ntwo", replace: "1\n2" }] });

    expect(proposed("windows.txt").content).toBe("\uFEFF1\r\n2\r\n");
  });

  it.each([
    [[{ ...FIX, find: "absent" }], "is not there"],
    [[{ ...FIX, path: "new.js" }], "is not on main"],
    [[{ ...FIX, content: "x" }], "as one of"],
    [[{ path: "a", find: "x" }], "as one of"],
    [[FIX, { ...FIX, path: "src//cart.js" }], "given twice"],
    [{ "src/cart.js": CART }, "already has this change"],
    [{ link: "x" }, "symlink"],
    [{ "link/workflows/ci.yml": "x" }, "not a plain folder"],
    [{ "vendored/a": "x" }, "not a plain folder"],
    [{ src: "x" }, "is a folder"],
    [{ "latin.txt": "x" }, "not UTF-8"],
    [{ "../a": "x" }, "repository's root"],
    [{ "/a": "x" }, "repository's root"],
    [{ ".git\u200chub/a": "x" }, "invisible"],
  ])("refuses %j and writes nothing", async (files, reason) => {
    const { github, propose } = await setUp();

    await expect(propose(files)).rejects.toThrow(reason);
    expect(github.requests.filter((line) => !line.startsWith("GET"))).toEqual([]);
  });

  it("takes 20 files and 1 MB, and no more", async () => {
    const { propose } = await setUp();
    const many = (count) =>
      Array.from({ length: count }, (_, index) => ({ path: `f${index}`, content: "x" }));
    const half = "é\n\n".repeat(128 * 1024);

    await expect(propose(many(21))).rejects.toThrow("20 files");
    await expect(propose({ a: half, b: `${half}x` })).rejects.toThrow("1 MB");
    await expect(
      propose([
        { path: "a", content: half },
        { ...FIX, replace: half },
      ]),
    ).rejects.toThrow("1 MB");
    expect(await propose(many(20))).toBe(FIRST_URL);
    expect(await propose({ a: half, b: half })).toContain("/pull/2");
  });
});

describe("blocked paths", () => {
  it.each([
    ...[
      ".github/workflows/ci.yml",
      "composer.lock",
      "package-lock.json",
      "yarn.lock",
      "pnpm-lock.yaml",
    ],
    ...[
      "Dockerfile",
      "docker-compose.prod.yml",
      "deploy/run.sh",
      ".env",
      ".env.local",
      "tls/a.pem",
    ],
    ...["./.github/a", "/.github/a", "src/../.github/a", ".GitHub/a", ".github\\a", ".github./a"],
    ...[
      "%2egithub/a",
      "GITHUB~1/a",
      "．github/a",
      "yarn.lock ",
      "Dockerfile::$DATA",
      "web/yarn.lock",
    ],
    ...["Dockerfile.prod", "compose.yaml", ".gitlab-ci.yml", ".git/config"],
    ...["agents/a.md", "AGENTS//a.md", "apps/shop/agents/a.md", "watchd.yaml", "goals/a.md"],
  ])("refuses %s without a request", async (path) => {
    const checkout = scratchDir({ ".git/HEAD": "" });
    const readRoot = join(checkout, "apps/shop");
    const { github, propose } = await setUp({
      readRoot,
      hiddenPaths: [join(readRoot, "watchd.yaml")],
      protectedPaths: [join(readRoot, "agents"), join(scratchDir(), "goals")],
    });

    await expect(propose([{ path, content: "x" }])).rejects.toThrow("is blocked");
    expect(github.requests).toEqual([]);
  });

  it("lets look-alikes through", async () => {
    const readRoot = scratchDir();
    const { propose } = await setUp({ readRoot, protectedPaths: [join(readRoot, "agents")] });
    const paths = [
      "src/agents/a.ts",
      "agents.md",
      "docs/deploy.md",
      "src/lock.ts",
      "src/compose.ts",
    ];

    expect(await propose(paths.map((path) => ({ path, content: "x" })))).toBe(FIRST_URL);
  });
});

describe("secrets", () => {
  it.each([
    ["Fix", "", { "config.php": "'password' => '[masked]',\n" }],
    ["Fix", "", { "a.txt": SECRET }],
    ["Fix", "", { "a.php": "'password' => 'fern-lynx-2210'," }],
    ["Fix", "", { "a.txt": "walnut-heron-5582" }],
    ["Fix", "", { [SECRET]: "x" }],
    ["Fix", "", [{ ...FIX, replace: SECRET }]],
    ["Fix", `see ${SECRET}`, [FIX]],
    ["Fix [masked]", "", [FIX]],
  ])("refuses %j, %j, %j without a request", async (...args) => {
    const { github, call, preview } = await setUp();

    await expect(call("open_pr", ...args)).rejects.toThrow("secret");
    await expect(preview("open_pr", ...args)).rejects.toThrow("secret");
    expect(github.requests).toEqual([]);
  });

  it("refuses a secret that edits put together", async () => {
    const { propose } = await setUp();
    const edits = [
      { find: "limit", replace: "plum-X" },
      { find: "X", replace: "otter-4471" },
    ];

    await expect(propose([{ path: "src/cart.js", edits }])).rejects.toThrow("secret");
  });

  it("edits beside a secret without showing or harming it", async () => {
    const { propose, proposed, preview } = await setUp();
    const files = [{ path: "config.php", find: "true", replace: "false" }];

    expect((await preview("open_pr", "Fix", "", files)).text).toContain(
      " 'password' => '[masked]',",
    );
    await propose(files);
    expect(proposed("config.php").content).toBe(FILES["config.php"].replace("true", "false"));
  });

  it("keeps an echoed token out of errors and looks", async () => {
    const token = "fern-lynx-2210";
    const { github, call, propose, looks } = await setUp({ github: { token } });
    const attempts = [
      propose([FIX]),
      call("list_pr"),
      readPullRequestState({ ...github.options, token }, 1),
    ];

    for (const { reason } of await Promise.allSettled(attempts)) {
      expect(reason.message).toContain("401: Bad credentials ([masked])");
      expect(inspect([reason, looks], { depth: null })).not.toContain(token);
    }

    expect(looks).toEqual([{ source: "github", failure: expect.stringContaining("401") }]);
  });
});

describe("the same fix again", () => {
  it("returns the open pull request, however it is given and however far the base has moved", async () => {
    const { github, call, propose, opened } = await setUp();

    await propose([FIX]);
    github.commit({ "src/cart.js": `// new\n${CART}` });
    addPulls(github, 150);

    const files = { "src/cart.js": `// new\n${CART.replace("1", "2")}` };

    expect(await call("open_pr", "Other words", "", files)).toBe(FIRST_URL);
    expect(opened).toHaveLength(1);
    expect(await propose([{ ...FIX, replace: "limit = 3" }])).toContain("/pull/152");
  });

  it("opens one when two ask at once", async () => {
    const { propose, opened } = await setUp();

    expect(await Promise.all([propose([FIX]), propose([FIX])])).toEqual([FIRST_URL, FIRST_URL]);
    expect(opened).toHaveLength(1);
  });

  it("finishes an attempt that stopped after its branch", async () => {
    const { github, propose } = await setUp();

    github.failOnce({ on: /POST \/pulls/, status: 502 });

    await expect(propose([FIX])).rejects.toThrow("502");
    expect(await propose([FIX])).toBe(FIRST_URL);
    expect(github.branches.size).toBe(2);
  });

  it("trusts neither a branch that someone changed nor a fork's of the same name", async () => {
    const { github, propose, proposed } = await setUp();

    await propose([FIX]);

    const [first] = github.pulls;

    first.state = "closed";
    github.commit({ "other.js": "x" }, first.head);
    addPulls(github, 1, { head: first.head, isFromFork: true });

    expect(await propose([FIX])).toContain("/pull/3");
    expect(proposed("other.js")).toBeUndefined();
    expect(github.filesOn(first.head)["other.js"]).toBeDefined();
  });
});

describe("the preview", () => {
  it("shows all that will be done, and does none of it", async () => {
    const { github, preview } = await setUp();
    const files = [FIX, { path: "new.md", content: "hi\n" }];
    const { format, text } = await preview("open_pr", "Fix it", "Why:\n+++ b/x", files);

    expect(format).toBe("diff");
    expect(text.replace(/fix-\w+/, "fix-…").split("\n")).toEqual([
      "Open a pull request in acme/shop: one commit on watch/fix-…, into main.",
      ...["Title: Fix it", "", "> Why:", "> +++ b/x", ""],
      ...["--- /dev/null", "+++ b/new.md", "@@ -0,0 +1,1 @@", "+hi"],
      ...["--- a/src/cart.js", "+++ b/src/cart.js", "@@ -2,4 +2,4 @@", " ", " ", " "],
      ...["-const limit = 1;", "+const limit = 2;", ""],
    ]);
    expect(github.requests.filter((line) => !line.startsWith("GET"))).toEqual([]);
  });

  it("shows a large rewrite whole", async () => {
    const { preview } = await setUp();
    const lines = Array.from({ length: 5000 }, (_, index) => `line ${index}`);
    const { text } = await preview("open_pr", "Fix", "", { "src/cart.js": lines.join("\n") });

    expect(text.match(/^\+line \d+$/gm)).toHaveLength(5000);
    expect(text).toContain("-const limit = 1;");
  });

  it("goes stale when one of its files changes, and only then", async () => {
    const { github, preview } = await setUp();
    const fingerprint = async () => (await preview("open_pr", "Fix", "", [FIX])).fingerprint;
    const first = await fingerprint();

    github.commit({ "other.js": "x" });
    expect(await fingerprint()).toBe(first);

    github.commit({ "src/cart.js": `// new\n${CART}` });
    expect(await fingerprint()).not.toBe(first);
  });
});

describe("reading pull requests", () => {
  it("lists 20 open ones by default, newest first and masked", async () => {
    const { github, call, looks } = await setUp();

    addPulls(github, 30, { title: `Rotate ${SECRET}` });
    addPulls(github, 1, { state: "merged" });

    const open = await call("list_pr");

    expect(open).toHaveLength(20);
    expect(open[0]).toMatchObject({
      number: 30,
      title: "Rotate [masked]",
      state: "open",
      head: "b30",
    });
    expect(await call("list_pr", "closed")).toMatchObject([{ number: 31, state: "merged" }]);
    expect(await call("list_pr", "all", 50)).toHaveLength(31);
    await expect(call("list_pr", "all", 51)).rejects.toMatchObject({ code: "bad_argument" });
    expect(looks[0]).toEqual({ source: "github" });
  });

  it.each(["open", "merged", "closed"])("reads the state %s", async (state) => {
    const { github } = await setUp();

    addPulls(github, 1, { state });

    expect(await readPullRequestState(github.options, 1)).toBe(state);
  });
});

describe("GitHub's refusals", () => {
  it("waits out a short rate limit and names a long one", async () => {
    const { github, call } = await setUp();

    github.failOnce({ status: 403, headers: { "retry-after": "1" } });
    expect(await call("list_pr")).toEqual([]);

    github.failOnce({ status: 429 });
    await expect(call("list_pr")).rejects.toThrow("rate limit lifts in 60 s");
    expect(github.requests).toHaveLength(3);
  });

  it("gives up on a server that says nothing", async () => {
    const silent = await serveOnLoopback(() => {});
    const { call } = await setUp({ github: { apiUrl: silent.url }, limits: { webTimeoutMs: 100 } });

    onTestFinished(() => silent.close());

    await expect(call("list_pr")).rejects.toThrow("no answer in 0.1 s");
  });

  it("names an empty repository and a wrong one", async () => {
    const { options } = await startFakeGitHub();
    const open = (repo) =>
      createCaller({ github: { ...options, repo } }).call("open_pr", "T", "", [FIX]);

    await expect(open("acme/shop")).rejects.toThrow("needs a first commit");
    await expect(open("acme/other")).rejects.toThrow("check github.repo");
    await expect(open("shop")).rejects.toThrow("not owner/name");
  });
});
