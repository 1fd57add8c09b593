import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { printing, watching } from "./application.js";

function watchLaravel(php, files) {
  const all = { artisan: "", ".env": "APP_KEY=base64:c2VjcmV0", "tools/php": php, ...files };

  return watching(["laravel"], all, { introspectAllowlist: ["about"] });
}

const OLD = printing('\n  Command "about" is not defined.\n', 1);

it("reads the blank that stands for a null driver, and no heading as one", async () => {
  const about = `
  Environment ..............................
  Environment ................... production

  Cache ....................................
  Config ............................ CACHED

  Drivers ..................................
  Cache .............................. redis
  Queue ....................................  
  Session ......................... database

  Session ..................................`;

  expect((await watchLaravel(printing(about)).look()).raised).toEqual({ "app:queue": "major" });
});

it.each([
  [{}, {}],
  [{ ".env": "APP_KEY=x\nAPP_ENV=local\nAPP_DEBUG=true\nQUEUE_CONNECTION=sync" }, {}],
  [
    { ".env": "APP_KEY=x\nAPP_ENV=production\nAPP_DEBUG=true\nQUEUE_CONNECTION=null" },
    { "app:debug": "major", "app:queue": "major" },
  ],
  [{ "storage/framework/down": "{}" }, { "app:maintenance": "minor" }],
  [
    {
      "bootstrap/cache/config.php":
        "<?php return array (\n  'app' => \n  array (\n    'env' => 'production',\n    'debug' => true,\n    'key' => 'x',\n  ),\n);",
    },
    { "app:debug": "major" },
  ],
])("judges a Laravel that has no about command by %j", async (files, raised) => {
  const look = await watchLaravel(OLD, files).look();

  expect(look.raised).toEqual(raised);
  expect(look.gaps).toEqual([]);
});

it("puts applied migrations on the timeline", async () => {
  const status = (state) => ({ "tools/php": printing(`  2026_06_25_add_index ..... ${state}`) });
  const app = watching(
    ["laravel"],
    { artisan: "", ...status("Pending") },
    { introspectAllowlist: ["migrate:status"] },
  );

  expect((await app.look()).raised).toEqual({ migrations: "minor" });
  app.write(status("[2] Ran"));

  expect((await app.look()).events).toEqual([{ kind: "migration", title: "1 migration applied" }]);
});

it("asks Laravel 8 for nothing that it would log as an error", async () => {
  const app = watching(["laravel"], {
    artisan: "",
    ".env": "APP_KEY=x\nAPP_ENV=production\nAPP_DEBUG=true",
    "vendor/laravel/framework/src/Illuminate/Foundation/Application.php": "",
    "tools/php": '#!/bin/sh\necho "$2" >> asked\n',
  });

  expect((await app.look()).raised).toEqual({ "app:debug": "major" });
  expect(readFileSync(join(app.dir, "asked"), "utf8")).toBe("migrate:status\n");
});
