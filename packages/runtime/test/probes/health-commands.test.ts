import { writeFiles } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { watchHealth } from "./support.js";

/** Status commands that print what the test wrote, through the real `introspect`. */
async function watchCommands(answers) {
  const names = Object.keys(answers);
  const commands = Object.fromEntries(names.map((name) => [name, ["sh", `answers/${name}`]]));
  const { dir, look } = await watchHealth(
    {},
    { settings: { commands, introspect_allowlist: names } },
  );

  const answer = (name, [output, code = 0]) =>
    writeFiles(dir, { [`answers/${name}`]: `cat <<'END'\n${output}\nEND\nexit ${code}\n` });

  for (const name of names) {
    answer(name, answers[name]);
  }

  return { look, answer };
}

function about({
  environment = "production",
  debug = "OFF",
  cache = "redis",
  queue = "redis",
} = {}) {
  return `
  Environment ....................................................
  Application Name ......................................... Shop
  Environment .................................... ${environment}
  Debug Mode ........................................... ${debug}
  Maintenance Mode .......................................... OFF

  Cache ..........................................................
  Config ................................................. CACHED

  Drivers ........................................................
  Broadcasting ........................................... reverb
  Cache ................................................ ${cache}
  Queue ................................................ ${queue}
  Session .............................................. database`;
}

const RAN =
  "  Migration name ........ Batch / Status\n  2026_01_01_000000_create_pending_orders ...... [1] Ran";
const PENDING = `${RAN}\n  2026_06_25_000000_add_index ............ Pending`;
const REFUSED =
  "  Illuminate\\Database\\QueryException\n\n  SQLSTATE[HY000] [2002] Connection refused";
const DJANGO_DOWN =
  'Traceback (most recent call last):\n  File "manage.py", line 22, in <module>\n    main()\ndjango.db.utils.OperationalError: connection refused';

describe("health, on status commands", () => {
  it.each([
    [{ about: [about()], "migrate:status": [RAN], "db:show": ["MySQL 8"] }, {}],
    [{ about: [about({ environment: "local", debug: "ENABLED", queue: "sync" })] }, {}],
    [
      { about: [about({ debug: "ENABLED", queue: "sync", cache: "array" })] },
      { "app:debug": "major", "app:queue": "minor", "app:cache": "minor" },
    ],
    [{ about: ["PHP Fatal error: Class not found", 255] }, { "command:about": "minor" }],
    [{ "migrate:status": [PENDING] }, { migrations: "minor" }],
    [
      { "migrate:status": ["| Ran? | Migration |\n| Yes  | a |\n| No   | b |"] },
      { migrations: "minor" },
    ],
    [{ "migrate:status": ["  ERROR  Migration table not found.", 1] }, { migrations: "minor" }],
    [{ "migrate:status": [REFUSED, 1], "db:show": [REFUSED, 1] }, { database: "major" }],
    [{ "db:show": ['The "intl" PHP extension is required', 1] }, {}],
    [{ "prisma:migrations": ["Database schema is up to date!"] }, {}],
    [
      {
        "prisma:migrations": [
          "Following migration have not yet been applied:\n20260625_index\n\nTo apply…",
          1,
        ],
      },
      { migrations: "minor" },
    ],
    [
      { "prisma:migrations": ["Following migration have failed:\n20260625_index\n\nDuring…", 1] },
      { "migrations:failed": "major" },
    ],
    [
      { "prisma:migrations": ["Error: P1001: Can't reach database server", 1] },
      { database: "major" },
    ],
    [
      {
        "django:migrations": ["[X]  shop.0001_initial\n[ ]  shop.0002_index"],
        "django:check": ["?: (security.W018) You should not"],
      },
      { migrations: "minor", "app:debug": "minor" },
    ],
    [{ "django:migrations": [DJANGO_DOWN, 1] }, { database: "major" }],
    [
      { "rails:migrations": ["   up     20260101000000  Create\n  down    20260625000000  Index"] },
      { migrations: "minor" },
    ],
    [
      { "pm2:list": ['[{"name":"web","status":"online"},{"name":"mail","status":"errored"}]'] },
      { "pm2:mail": "major" },
    ],
    [
      {
        "docker:ps": [
          "web\trunning\tUp 2 days (unhealthy)\tshop\nseed\texited\tExited (0) 2 days ago\tshop\nold\texited\tExited (1) 5 weeks ago\tshop",
        ],
      },
      { "docker:web": "major", "docker:old": "minor" },
    ],
    [{ "docker:ps": ["permission denied while trying to connect", 1] }, {}],
  ])("reads answer %#", async (answers, open) => {
    const run = await (await watchCommands(answers)).look();

    expect(run.error).toBeNull();
    expect(run.open).toEqual(open);
    expect(run.result).toContain(`\`${Object.keys(answers)[0]}\`: `);
  });

  it("finds a missing key in a Laravel folder", async () => {
    const php = `#!/bin/sh\n[ "$2" = about ] && cat <<'END'\n${about()}\nEND\nexit 0\n`;
    const files = { artisan: "", ".env": "APP_KEY=\n", "bin/php": php };
    const { look } = await watchHealth(files, { settings: { introspect_allowlist: ["about"] } });

    expect((await look()).open).toEqual({ "app:key": "major" });
  });

  it("takes a service that fails on its watch more seriously than one that it found failed", async () => {
    const unit = (name) => `${name}.service loaded failed failed A unit`;
    const { look, answer } = await watchCommands({ "systemd:failed": [unit("motd")] });

    await look();
    answer("systemd:failed", [`${unit("motd")}\n${unit("nginx")}`]);

    expect((await look()).open).toEqual({
      "systemd:motd.service": "minor",
      "systemd:nginx.service": "major",
    });
  });

  it("resolves nothing that a failing command can no longer see", async () => {
    const { look, answer } = await watchCommands({ "migrate:status": [PENDING] });

    await look();
    answer("migrate:status", [REFUSED, 1]);

    expect((await look()).open).toEqual({ migrations: "minor", database: "major" });

    answer("migrate:status", [RAN]);

    expect((await look()).open).toEqual({});
  });
});
