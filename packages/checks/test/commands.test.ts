import { chownSync, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createMask } from "@watch/capabilities";
import { describe, expect, it, onTestFinished } from "vitest";
import { printing, application as project, watching } from "./application.js";

const ECHO = '#!/bin/sh\necho "${0##*/} $*"\n';
const LARAVEL = ["about", "route:list", "schedule:list", "migrate:status", "db:show"];

const introspectOf = ({ capabilities }) => capabilities().find(({ name }) => name === "introspect");
const node = (code) => [process.execPath, "-e", code];

describe("which commands exist", () => {
  it("is absent where nothing applies, whatever is installed", () => {
    const tools = { "tools/docker": ECHO, "tools/pm2": ECHO, "tools/systemctl": ECHO };

    expect(introspectOf(project(tools))).toBeUndefined();
  });

  it.each([
    [{ artisan: "" }, LARAVEL],
    [{ "package.json": "{}", "prisma/migrations/a": "", "tools/pm2": ECHO }, ["node:package"]],
    [{ "manage.py": "" }, ["django:check", "django:migrations"]],
    [{ "bin/rails": ECHO }, ["rails:about", "rails:routes", "rails:migrations"]],
    [{ "compose.yaml": "", "tools/docker": ECHO }, ["docker:ps", "docker:restarts"]],
  ])("lists those that fit %j", async (files, names) => {
    expect(await project(files).call("introspect")).toEqual(names);
  });

  it("asks systemd only where it is the running init", async () => {
    const { output } = await project({ "tools/systemctl": ECHO }, { runsSystemd: true }).call(
      "introspect",
      "systemd:failed",
    );

    expect(output).toBe("systemctl list-units --failed --plain --no-legend --no-pager\n");
  });

  it("narrows both the set and the description to the allowlist", async () => {
    const app = project({ artisan: "" }, { introspectAllowlist: ["db:show", "config:show"] });

    expect(introspectOf(app).description).toMatch(/One of: db:show$/);
    await expect(app.call("introspect", "about")).rejects.toThrow(/one of these.*: db:show\.$/);
  });

  it.each(["config:show", "about --env=x", "about; id", "constructor"])(
    "refuses %s",
    async (name) => {
      const { call, looks } = project({ artisan: "", "tools/php": ECHO });

      await expect(call("introspect", name)).rejects.toMatchObject({ code: "denied" });
      expect(looks).toEqual([]);
    },
  );
});

describe("running a command", () => {
  it.each([
    [
      "db:show",
      { artisan: "", "tools/php": ECHO },
      "php artisan db:show --no-ansi --no-interaction",
    ],
    [
      "django:check",
      { "manage.py": "", ".venv/bin/python": ECHO },
      "python -B manage.py check --deploy",
    ],
    ["rails:migrations", { "bin/rails": ECHO }, "rails db:migrate:status"],
    [
      "prisma:migrations",
      { "package.json": "{}", "prisma/migrations/a": "", "node_modules/.bin/prisma": ECHO },
      "prisma migrate status",
    ],
  ])("gives %s its fixed arguments", async (name, files, line) => {
    expect(await project(files).call("introspect", name)).toEqual({ code: 0, output: `${line}\n` });
  });

  it("lets the owner replace a command, with no shell, and takes a failing exit as an answer", async () => {
    const about = [...node("console.error(process.argv[1]); process.exit(3)"), "$HOME; id"];
    const { call, looks } = project({ artisan: "" }, { commands: { about } });

    expect(await call("introspect", "about")).toEqual({ code: 3, output: "$HOME; id\n" });
    expect(looks).toEqual([{ source: "introspect:about" }]);
  });

  it("masks and caps the output", async () => {
    const mask = createMask({ secrets: ["plum-otter-4471"] });
    const big = node("console.log('postgres://shop:plum-otter-4471@db/shop', 'x '.repeat(1e6))");
    const { output } = await project({}, { commands: { big }, mask }).call("introspect", "big");

    expect(output).toContain("shop:[masked]@db");
    expect(output).toContain("[truncated");
    expect(output.length).toBeLessThan(70_000);
  });

  it("counts a hang and a missing program as failed looks", async () => {
    const commands = { hang: node("setInterval(() => {}, 1000)") };
    const { call, looks } = project(
      { artisan: "" },
      { commands, limits: { introspectTimeoutMs: 200 } },
    );

    await expect(call("introspect", "hang")).rejects.toThrow("timed out after 0.2 s");
    await expect(call("introspect", "about")).rejects.toThrow("php could not be started");
    expect(looks.map(({ failure }) => typeof failure)).toEqual(["string", "string"]);
  });
});

describe("a command's surroundings", () => {
  const ENV = "#!/bin/sh\nexport -p\n";
  const appEnv = {
    RAILS_ENV: "production",
    DJANGO_SETTINGS_MODULE: "shop.live",
    APP_ENV: "live",
    DOCKER_HOST: "unix:///nowhere",
    DATABASE_URL: "postgres://db.example.test/shop",
    MAIL_LOGIN: "private",
  };

  it.each([
    ["rails:about", { "bin/rails": ENV }, ["RAILS_ENV", "DATABASE_URL"]],
    [
      "django:check",
      { "manage.py": "", "venv/bin/python": ENV },
      ["DJANGO_SETTINGS_MODULE", "DATABASE_URL"],
    ],
    ["db:show", { artisan: "", "tools/php": ENV }, ["APP_ENV"]],
    ["docker:ps", { Dockerfile: "", "tools/docker": ENV }, ["DOCKER_HOST"]],
    [
      "jobs",
      { "tools/bundle": ENV },
      ["RAILS_ENV", "DJANGO_SETTINGS_MODULE", "APP_ENV", "DATABASE_URL"],
    ],
  ])("gives %s its own selectors and no other variable", async (name, files, selectors) => {
    const { call } = project(files, { appEnv, commands: { jobs: ["bundle", "exec"] } });
    const { output } = await call("introspect", name);

    expect(Object.keys(appEnv).filter((key) => output.includes(` ${key}=`))).toEqual(selectors);
  });

  it("finds pm2's daemon through PM2_HOME", async () => {
    const files = { "package.json": "{}", "run/pm2.pid": "1", "tools/pm2": ECHO };

    expect(await project(files, { appEnv: { PM2_HOME: "run" } }).call("introspect")).toContain(
      "pm2:list",
    );
  });

  it.runIf(process.getuid() === 0)("leaves no file of root's in the application", async () => {
    const script = "#!/bin/sh\n: > made\necho $HOME\n";
    const commands = { whoami: ["/usr/bin/id", "-u"] };
    // Other users cannot enter the scratch folder.
    const dir = mkdtempSync("/tmp/watch-owner-");

    onTestFinished(() => rmSync(dir, { recursive: true }));
    chownSync(dir, 54_321, 0);

    const { call } = project({ "bin/rails": script }, { dir, commands });

    expect(await call("introspect", "rails:about")).toEqual({ code: 0, output: "/nonexistent\n" });
    expect(statSync(join(dir, "made"))).toMatchObject({ uid: 54_321, gid: 54_321 });
    expect((await call("introspect", "whoami")).output).toBe("0\n");
  });
});

describe("a command that cannot reach the database", () => {
  const refused = { "bin/rails": printing("ActiveRecord::ConnectionNotEstablished", 1) };
  const withServer = {
    settings: { databases: { shop: "postgres" } },
    databases: { shop: "postgres://db.example.test/shop" },
  };

  it.each([
    ["nothing else looks at a database", refused, {}],
    ["`sql` is off", refused, { settings: withServer.settings }],
    ["it is of another kind", { "bin/rails": printing("Mysql2: NoDatabaseError", 1) }, withServer],
  ])("is an outage where %s", async (_name, files, options) => {
    expect((await watching(["rails"], files, options).look()).raised).toEqual({
      database: "major",
    });
  });

  it("is a matter of settings until it has answered, where the server has its own check", async () => {
    const app = watching(["rails"], refused, withServer);

    expect((await app.look()).sightings).toMatchObject([
      { severity: "minor", detail: expect.stringContaining("`env`") },
    ]);

    app.write({ "bin/rails": printing("up 1 Create carts") });
    await app.look();
    app.write(refused);
    expect((await app.look()).raised).toEqual({ database: "major" });
  });
});

describe("Laravel's application key", () => {
  const cache = (key) => ({
    "bootstrap/cache/config.php": `<?php return array (\n  'app' => \n  array (\n    'key' => ${key},\n  ),\n);`,
  });

  it.each([
    [{ ".env": "\uFEFFAPP_KEY=base64:c2VjcmV0\r\n" }, "SET"],
    [{ ".env": "APP_KEY=\r\nAPP_DEBUG=true\r\n" }, "MISSING"],
    [{ ".env": "APP_KEY=\nAPP_DEBUG=true\n" }, "MISSING"],
    [{ ".env": "# APP_KEY=base64:c2VjcmV0\n" }, "MISSING"],
    [{ ".env": "APP_KEY=base64:c2VjcmV0", ...cache("NULL") }, "MISSING"],
    [cache("'base64:c2VjcmV0'"), "SET"],
    [{}, "UNKNOWN"],
  ])("is told, not shown, for %j", async (files, state) => {
    const { call } = project({ artisan: "", "tools/php": ECHO, ...files });
    const { output } = await call("introspect", "about");

    expect(output).toMatch(new RegExp(`^php artisan about.*\n +Application Key \\.+ ${state}\n$`));
  });
});

describe("Node", () => {
  const processes = [
    {
      name: "api",
      pm2_env: { status: "errored", restart_time: 15, PRIVATE: "x" },
      monit: { cpu: 2 },
    },
  ];

  const pm2 = (pid) => ({
    "package.json": "{}",
    ".pm2/pm2.pid": String(pid),
    "tools/pm2": `#!/bin/sh\n: > started\necho '[PM2] out of date'\necho '${JSON.stringify(processes)}'\n`,
  });

  it("compares wanted and installed packages", async () => {
    const manifest = { name: "shop", scripts: { start: "x" }, dependencies: { a: "^1", b: "^2" } };
    const { call } = project({
      "package.json": `\uFEFF${JSON.stringify(manifest)}`,
      "node_modules/a/package.json": '{"version": "1.4.0"}',
    });

    expect(JSON.parse((await call("introspect", "node:package")).output)).toMatchObject({
      name: "shop",
      scripts: ["start"],
      dependencies: [
        { name: "a", wanted: "^1", installed: "1.4.0" },
        { name: "b", wanted: "^2", installed: false },
      ],
    });
  });

  it("counts a broken package.json as a failed look", async () => {
    const { call, looks } = project({ "package.json": "{" });

    await expect(call("introspect", "node:package")).rejects.toThrow("JSON");
    expect(looks[0].failure).toContain("JSON");
  });

  it("lists pm2's processes without their environment", async () => {
    const { output } = await project(pm2(process.pid)).call("introspect", "pm2:list");

    expect(JSON.parse(output)).toEqual([
      { name: "api", status: "errored", restarts: 15, cpu_percent: 2 },
    ]);
  });

  it("does not start a pm2 daemon that has died", async () => {
    const { call, dir } = project(pm2(2 ** 30));

    expect(await call("introspect", "pm2:list")).toMatchObject({ code: 1 });
    expect(existsSync(join(dir, "started"))).toBe(false);
  });
});
