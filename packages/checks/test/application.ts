import fs, { chmodSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { createCapabilities, parseArguments } from "@watch/capabilities";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { coverageOf, healthChecks, runChecks } from "../src/index.js";

export const MINUTE = 60_000;

/** Whether systemd runs is the test's choice, and not this machine's. */
function withSystemd(isRunning, create) {
  const { existsSync } = fs;

  fs.existsSync = (path) => (path === "/run/systemd/system" ? isRunning : existsSync(path));
  syncBuiltinESMExports();

  try {
    return create();
  } finally {
    fs.existsSync = existsSync;
    syncBuiltinESMExports();
  }
}

/** A real folder. PATH holds only its `tools` folder, so that none of the host's programs can run. */
export function application(files, { dir = scratchDir(), runsSystemd = false, ...options } = {}) {
  const looks = [];
  const context = { signal: new AbortController().signal, onLook: (look) => looks.push(look) };
  const env = { PATH: join(dir, "tools"), HOME: dir };

  function write(more) {
    writeFiles(dir, more);

    for (const [path, content] of Object.entries(more)) {
      if (String(content).startsWith("#!")) {
        chmodSync(join(dir, path), 0o755);
      }
    }
  }

  const capabilities = (more = {}) =>
    withSystemd(runsSystemd, () => createCapabilities({ readRoot: dir, env, ...options, ...more }));

  async function call(name, ...values) {
    const capability = capabilities().find((candidate) => candidate.name === name);

    return capability.handler(parseArguments(capability, values), context);
  }

  write(files);

  return { dir, write, looks, capabilities, call, context };
}

/** Looks at an application with the named checks, carrying their state from look to look. */
export function watching(ids, files, { settings = {}, ...options } = {}) {
  const app = application(files, options);
  const checks = healthChecks.filter(({ id }) => ids.includes(id));
  let now = Date.now();
  let states = {};
  let cursor: string | undefined;

  async function look(afterMs = 5 * MINUTE, changes = {}) {
    now += afterMs;

    const logCursor = { previous: cursor, onAdvance: (next) => (cursor = next) };
    const calls = app.capabilities({ logCursor, now: () => now }).map((one) => [
      one.name,
      (args) =>
        one.handler(
          parseArguments(
            one,
            [args].filter(() => Object.keys(args).length),
          ),
          app.context,
        ),
    ]);

    const looks = await runChecks(checks, {
      capabilities: Object.fromEntries(calls),
      settings: { ...settings, ...changes },
      states,
      now,
    });

    states = JSON.parse(
      JSON.stringify(Object.fromEntries(looks.map(({ id, state }) => [id, state]))),
    );

    const sightings = looks.flatMap((one) => one.sightings);

    return {
      sightings,
      raised: Object.fromEntries(sightings.map(({ key, severity }) => [key, severity])),
      titles: sightings.map(({ title }) => title),
      gaps: looks.flatMap((one) => one.gaps),
      events: looks.flatMap((one) => one.events),
      samples: looks.flatMap((one) => one.samples),
      summary: looks.map((one) => one.summary).join("\n"),
      coverage: (key, check) => coverageOf({ key, check }, looks),
    };
  }

  return { ...app, look, now: () => now };
}

/** A program that prints `text`, with shell built-ins alone. */
export function printing(text, code = 0) {
  return `#!/bin/sh\nprintf '%s\\n' '${text}'\nexit ${code}\n`;
}
