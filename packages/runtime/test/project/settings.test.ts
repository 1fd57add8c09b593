import { describe, expect, it } from "vitest";
import { WatchError } from "../../src/index.js";
import { load } from "./support.js";

const settingsOf = (yaml, options) => load({ "watchd.yaml": yaml }, options).settings;

describe("settings", () => {
  it("has defaults for an empty folder", () => {
    const { dir, settings, warnings } = load();

    expect(settings).toMatchObject({
      dailyBudgetUsd: undefined,
      model: undefined,
      exploration: 0.15,
      maxUnrated: 5,
      maxPending: 3,
      maxTurns: 40,
      readRoot: dir,
      storageDir: `${dir}/.watchd/storage`,
      sandbox: { memoryBytes: 33554432, cpuMs: 10_000 },
      limits: {
        globMatches: 5000,
        searchFiles: 2000,
        searchMatches: 500,
        fileBytes: 1048576,
        fetchBytes: 1048576,
        webTimeoutMs: 30_000,
      },
      planTtlMs: 7 * 86_400_000,
      reporting: { report: "changes", telegram: undefined },
    });
    expect(warnings).toEqual([]);
  });

  it("reads a full file, with references", () => {
    const yaml = `
daily_budget: $1.00
timezone: Europe/Lisbon
provider: openai-compatible
model: 3.50
base_url: http://127.0.0.1:8080/v1
fallback: [{ provider: anthropic, model: claude-haiku-4-5 }]
prices: { my-model: { input: 3, output: 15 } }
extra_roots: [/var/log/nginx, ~/logs]
logs: "logs/*.{log,txt}, out.log"
tools: { fetch: no }
fetch: { allow_hosts: ["127.0.0.1:3000"] }
commands: { queue: [tail, -n, 5, "$\${KEPT}"] }
databases: { shop: "\${DATABASE_URL}", old: { url: "\${OLD:-sqlite:old.db}", allow_privileged: yes } }
reporting:
  telegram: { bot_token: "\${BOT_TOKEN}", recipients: "-100123:7, @ops", approvers: [123] }
  digest_at: 08:30
`;

    const env = { DATABASE_URL: "postgres://db/shop", BOT_TOKEN: "1:abc", HOME: "/home/o" };

    expect(settingsOf(yaml, { env })).toMatchObject({
      dailyBudgetUsd: 1,
      timezone: "Europe/Lisbon",
      model: "3.50",
      fallback: [{ provider: "anthropic", model: "claude-haiku-4-5" }],
      prices: { "my-model": { input: 3, output: 15 } },
      extraRoots: ["/var/log/nginx", "/home/o/logs"],
      logs: ["logs/*.{log,txt}", "out.log"],
      tools: { fetch: false },
      fetch: { allowHosts: ["127.0.0.1:3000"] },
      commands: { queue: ["tail", "-n", "5", "${KEPT}"] },
      databases: {
        shop: { url: "postgres://db/shop", allowPrivileged: false },
        old: { url: "sqlite:old.db", allowPrivileged: true },
      },
      reporting: {
        telegram: {
          botToken: "1:abc",
          recipients: ["-100123:7", "@ops"],
          approvers: ["123"],
          chunkPacingMs: 300,
        },
        digestAt: { hour: 8, minute: 30 },
      },
    });
  });

  it("prefers a flag, then the environment, then .env, then the file", () => {
    const files = {
      "watchd.yaml":
        "model: ${UNSET}\nmax_turns: 1\nmax_pending: 1\nmax_unrated: 1\nsandbox: { cpu_limit: 1 }",
      ".env": "WATCHD_MODEL=dot\nWATCHD_MAX_TURNS=2\nWATCHD_MAX_PENDING=2\nWATCHD_MAX_UNRATED=\n",
    };

    const { settings } = load(files, {
      env: {
        WATCHD_MODEL: "env",
        WATCHD_MAX_TURNS: "3",
        WATCHD_SANDBOX_MEMORY_LIMIT: "2097152",
        WATCHD_TOOLS_EXEC: "off",
      },
      overrides: { model: "flag", max_turns: undefined },
    });

    expect(settings).toMatchObject({
      model: "flag",
      maxTurns: 3,
      maxPending: 2,
      maxUnrated: 1,
      sandbox: { cpuMs: 1000, memoryBytes: 2097152 },
      tools: { exec: false },
    });
  });

  it("takes every variable of Watchman", () => {
    const dotEnv = `
TOKEN=123456:ABC
WATCHMAN_LAB=gemini
WATCHMAN_MODEL=deepseek/deepseek-chat
WATCHMAN_PROMPT_PATH=resources/watchman.md
WATCHMAN_READ_ROOT=/srv/app
WATCHMAN_STORAGE_PATH=storage/watchman
WATCHMAN_LUA_MEMORY=16777216
WATCHMAN_LUA_CPU=2.5
WATCHMAN_WEB_TIMEOUT=7
WATCHMAN_GLOB_MATCHES=11
WATCHMAN_SEARCH_FILES=12
WATCHMAN_SEARCH_MATCHES=13
WATCHMAN_FILE_BYTES=14
WATCHMAN_FETCH_BYTES=15
WATCHMAN_TELEGRAM_BOT_TOKEN="\${TOKEN}"
WATCHMAN_TELEGRAM_RECIPIENTS=987654321,-100:3
WATCHMAN_TELEGRAM_CHUNK_PACING_MS=0
WATCHMAN_TELEGRAM_PARSE_MODE=HTML
WATCHMAN_GITHUB_TOKEN=gh-token
WATCHMAN_GITHUB_REPO=acme/storefront # the shop
WATCHMAN_GITHUB_API_URL=https://git.example.test/api/v3
`;

    const { dir, settings, warnings } = load({ ".env": dotEnv });

    expect(warnings).toEqual([]);
    expect(settings).toMatchObject({
      provider: "google",
      model: "deepseek/deepseek-chat",
      promptPath: `${dir}/resources/watchman.md`,
      readRoot: "/srv/app",
      storageDir: `${dir}/storage/watchman`,
      sandbox: { memoryBytes: 16777216, cpuMs: 2500 },
      limits: {
        webTimeoutMs: 7000,
        globMatches: 11,
        searchFiles: 12,
        searchMatches: 13,
        fileBytes: 14,
        fetchBytes: 15,
      },
      reporting: {
        telegram: { botToken: "123456:ABC", recipients: ["987654321", "-100:3"], chunkPacingMs: 0 },
      },
      github: {
        token: "gh-token",
        repo: "acme/storefront",
        apiUrl: "https://git.example.test/api/v3",
      },
    });
  });

  it.each([
    ["\ndaily_budgte: 1", 'watchd.yaml:2: daily_budgte: unknown key. Did you mean "daily_budget"?'],
    [
      "daily_budget: 1,50",
      'watchd.yaml:1: daily_budget: expected US dollars, such as 0.10, not "1,50".',
    ],
    ["daily_budget: -1", "daily_budget: expected US dollars"],
    ["provider: antropic", 'Did you mean "anthropic"?'],
    ["timezone: Lisbon", "timezone: expected a time zone such as Europe/Lisbon"],
    [
      "sandbox:\n  cpu_limit: 1\n  memory_limit: 32",
      "watchd.yaml:3: sandbox.memory_limit: expected a whole number from 1048576",
    ],
    ["sandbox: 3", "sandbox: expected keys under it: memory_limit, cpu_limit."],
    [
      "tools:\n  fecth: false",
      'watchd.yaml:2: tools.fecth: there is no function "fecth". Did you mean "fetch"?',
    ],
    [
      "fallback:\n  - model: a\n  - provider: openai",
      "watchd.yaml:3: fallback.1.model: expected a model's name",
    ],
    ["prices: { m: { input: 1 } }", "prices.m.output: expected US dollars"],
    ["commands: { q: docker ps }", "commands.q: expected a list, such as [docker, ps]."],
    ["github:\n  token: ${GH_TOKEN}", "watchd.yaml:2: github.token: GH_TOKEN is not set."],
    ["model: a\nmodel: b", "watchd.yaml:2: this key is given twice."],
    ["sandbox:\n\tcpu_limit: 1", "Indent with spaces."],
    ["```yaml\nmodel: a\n```", "watchd.yaml:1: remove the ``` lines"],
    ["- a", 'expected "key: value" lines'],
    [`logs: ${"[".repeat(30)}${"]".repeat(30)}`, "nest at most 16 deep"],
    [`logs: ${"[".repeat(30_000)}`, "watchd.yaml:1: values nest"],
    [`# ${"x".repeat(70_000)}`, "at most 64 KB"],
  ])("names the place and the remedy of mistake %#", (yaml, message) => {
    expect(() => settingsOf(yaml)).toThrow(message);
    expect(() => settingsOf(yaml)).toThrow(WatchError);
  });

  it("names the variable or the flag that is wrong", () => {
    expect(() => load({}, { env: { WATCHMAN_LUA_CPU: "fast" } })).toThrow(
      "WATCHMAN_LUA_CPU: sandbox.cpu_limit: expected a number",
    );
    expect(() => load({}, { env: { WATCHD_TELEGRAM_RECIPIENTS: "1,me" } })).toThrow(
      "WATCHD_TELEGRAM_RECIPIENTS: reporting.telegram.recipients.1",
    );
    expect(() => load({}, { overrides: { max_turns: 0 } })).toThrow("flag: max_turns: expected");
  });

  it.each([
    "store: mysql://u:plum-otter@db/x",
    "api_key: plum-otter 2",
    'api_key: "a" plum-otter',
    "api_key: |plum-otter",
  ])("keeps the secret out of the message for %s", (yaml) => {
    expect(() => settingsOf(yaml)).toThrow(/^watchd.yaml:1: (?!.*plum-otter)/);
  });

  it("does not pass over watchd.yml", () => {
    expect(() => load({ "watchd.yml": "daily_budget: 1" })).toThrow("rename this file");
  });

  it("warns of half a channel and of a misspelt variable", () => {
    const env = {
      WATCHMAN_TELEGRAM_BOT_TOKEN: "1:abc",
      WATCHD_DAILY_BUGDET: "1",
      WATCHD_RUN_ID: "x",
    };

    expect(load({}, { env }).warnings).toEqual([
      'WATCHD_DAILY_BUGDET is not a setting. Did you mean "WATCHD_DAILY_BUDGET"?',
      "Telegram is off: reporting.telegram needs both bot_token and recipients.",
    ]);
  });

  it("leaves alone a .env that is a Python environment", () => {
    expect(load({ ".env/bin/python": "" }).warnings).toEqual([]);
  });
});

it.each(["null", "NULL", "(null)", "(empty)"])(
  "takes a variable of %s as unset, as Laravel does",
  (word) => {
    const dotEnv = `WATCHMAN_PROMPT_PATH=${word}\nWATCHMAN_MODEL=${word}\nWATCHMAN_LUA_CPU=${word}\n`;
    const { dir, settings } = load({ ".env": dotEnv });
    const plain = load();

    expect(JSON.stringify(settings).replaceAll(dir, plain.dir)).toBe(
      JSON.stringify(plain.settings),
    );
  },
);

it.each(["storage_path: .", "storage_path: ..", "storage_path: app/\nread_root: app"])(
  "refuses %j, which would let every agent write to the application",
  (text) => {
    expect(() => load({ "watchd.yaml": text })).toThrow(
      "storage_path: expected a folder of its own",
    );
  },
);

it("warns of an allowed command that does not exist", () => {
  const { warnings } = load({
    artisan: "",
    "watchd.yaml":
      "commands: { queue: [ps] }\nintrospect_allowlist: [about, queue, 'queue:failed']",
  });

  expect(warnings).toEqual([expect.stringContaining('names "queue:failed"')]);
});
