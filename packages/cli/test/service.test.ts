import { spawnSync } from "node:child_process";
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { expect, test } from "vitest";
import { systemd } from "../src/service/systemd.js";
import { BIN, createProject } from "./watchd.js";

const AWKWARD = `my "shop" 100%h $HOME \\ it's <a&b> é;\nUser=root`;
const hasProgram = (name: string) => spawnSync(name, ["--version"]).status === 0;

async function awkwardProject() {
  const project = await createProject({ env: { OPENROUTER_API_KEY: "a-key-from-the-shell" } });
  const dir = join(project.dir, AWKWARD);

  mkdirSync(dir);

  return { dir, service: (...args: string[]) => project.json("-C", dir, "service", ...args) };
}

function verify(path: string) {
  const env = { PATH: process.env.PATH, HOME: scratchDir() };
  const run = (more = {}) =>
    spawnSync("systemd-analyze", ["verify", path], { env: { ...env, ...more }, encoding: "utf8" });
  const { status, stderr } = run();

  // At this level systemd prints the unit as it has understood it.
  return { status, stderr, understood: run({ SYSTEMD_LOG_LEVEL: "debug" }).stdout };
}

test("prints a unit that restarts, waits out the drain and holds no secret", async () => {
  const project = await createProject({
    env: { OPENROUTER_API_KEY: "a-key-from-the-shell" },
    files: { ".env": "BOT_TOKEN=a-token-from-a-file\n" },
  });
  const { code, stdout } = await project.watchd("service", "--format", "systemd");

  expect(code).toBe(0);
  expect(stdout).toContain(`ExecStart="${process.execPath}" "${BIN}" "-C" "${project.dir}" "up"\n`);
  expect(stdout).toContain("Restart=on-failure");
  expect(Number(/TimeoutStopSec=(\d+)/.exec(stdout)[1])).toBeGreaterThan(30);
  expect(stdout).not.toMatch(/a-key|a-token|User=/);
  expect(stdout).toBe((await project.json("service", "--format", "systemd")).text);
  expect(project.exists(".watchd")).toBe(false);
});

test("quotes any folder in a unit, and can run a worker", async () => {
  const { dir, service } = await awkwardProject();
  const { text } = await service("--format", "systemd", "--worker", "web-1");

  expect(text).toContain(
    String.raw`"${dirname(dir)}/my \"shop\" 100%%h $$HOME \\ it's <a&b> é;\x0aUser=root" "worker" "--host" "web-1"`,
  );
  expect(text).not.toMatch(/^User=/m);
});

test.runIf(hasProgram("systemd-analyze"))(
  "systemd accepts the unit, and reads the folder back",
  async () => {
    const { service } = await awkwardProject();
    const { path, text } = await service(
      "--format",
      "systemd",
      "--run-as",
      "deploy",
      "--into",
      scratchDir(),
    );
    const { status, stderr, understood } = verify(path);

    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(text).toContain("User=deploy\n");
    expect(understood).toContain(
      String.raw`my \"shop\" 100%h \$\$HOME \\ it's <a&b> é;\nUser=root" up`,
    );
  },
);

test.runIf(hasProgram("systemd-analyze"))("systemd accepts a Node in an awkward folder", () => {
  const text = systemd.render({
    name: "w",
    dir: "/srv",
    command: ["/opt/it's/node", "up"],
    searchPath: "/opt/it's",
  });

  expect(verify(join(scratchDir({ "w.service": text }), "w.service"))).toMatchObject({
    status: 0,
    stderr: "",
  });
});

test.runIf(hasProgram("python3"))("a plist parser reads the folder back", async () => {
  const { dir, service } = await awkwardProject();
  const { text } = await service("--format", "launchd");
  const script =
    "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";

  expect(
    JSON.parse(spawnSync("python3", ["-c", script], { input: text, encoding: "utf8" }).stdout),
  ).toMatchObject({
    ProgramArguments: [process.execPath, BIN, "-C", dir, "up"],
    KeepAlive: { SuccessfulExit: false },
    ExitTimeOut: 60,
  });
  expect(text).not.toContain("a-key");
});

test.each([
  ["systemd", ".config/systemd/user", "systemctl --user enable"],
  ["launchd", "Library/LaunchAgents", "launchctl bootstrap gui/"],
])("installs for %s, again, but never over an edit", async (format, folder, command) => {
  const project = await createProject();
  const install = () => project.watchd("service", "--format", format, "--install");
  const { path, text } = await project.json("service", "--format", format);

  expect(dirname(path)).toBe(join(project.env.HOME, folder));
  expect(await install()).toMatchObject({ code: 0, stdout: expect.stringContaining(command) });
  expect((await install()).code).toBe(0);

  appendFileSync(path, "mine\n");

  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining("untouched") });
  expect(readFileSync(path, "utf8")).toBe(`${text}mine\n`);
});

test("does not install through a link", async () => {
  const project = await createProject();
  const { path } = await project.json("service", "--into", scratchDir());
  const link = path.replace(dirname(path), scratchDir());

  copyFileSync(path, join(project.dir, "target"));
  symlinkSync(join(project.dir, "target"), link);

  expect((await project.watchd("service", "--into", dirname(link))).code).toBe(1);
});

test.each([
  [["--model", "haiku"], "watchd.yaml"],
  [["--run-as", "a\nb"], "account"],
  [["--worker", "a b"], "Expected a name"],
  [["-C", "nowhere"], "no folder"],
])("refuses %j", async (args, cause) => {
  const project = await createProject();

  expect(await project.watchd("service", ...args)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});
