import { isClaudeAlias, PROVIDER_NAMES } from "@watch/engine";
import { isMailbox, isSmtpUrl } from "@watch/reporters";
import { z } from "zod";
import { parseSchedule } from "../parse-schedule.js";
import { BUILT_IN_PROBES } from "./probe-keys.js";
import { key, list, named, section } from "./shapes.js";
import {
  count,
  duration,
  flag,
  matching,
  number,
  oneOf,
  scalar,
  text,
  timeOfDay,
  timeRange,
  timezone,
  token,
  url,
  usd,
  webUrl,
} from "./values.js";

const MEGABYTE = 1024 * 1024;

export const provider = oneOf(PROVIDER_NAMES, { gemini: "google" });

export const model = scalar("a model's name, such as haiku", (name) => {
  if (isClaudeAlias(name.toLowerCase())) {
    return name.toLowerCase();
  }

  return /^(?!-)[ -~]+(?<![.,;])$/.test(name) ? name : undefined;
});

export const reportMode = oneOf(["changes", "always"]);
export const maxTurns = count(1, 1000);
export const timeout = duration("1ms", "7d");
export const hostName = matching("a host's name", /^\w[\w.-]{0,252}$/);

const host = matching("a host or host:port, with no http://", /^[^\s/@]+$/);
const chat = matching("a chat id, chat_id:thread_id or @channel", /^(-?\d+|@\w+)(:\d+)?$/);

const fallbackModel = section({
  provider: provider.optional(),
  model,
  base_url: webUrl.optional(),
  api_key: token.optional(),
});

const price = section({
  input: usd,
  output: usd,
  cache_read: usd.optional(),
  cache_write: usd.optional(),
});

const command = z
  .array(z.string({ error: "expected text." }), { error: "expected a list, such as [docker, ps]." })
  .min(1, { error: "expected a program and its arguments." });

const jobSchedule = scalar(
  'an interval such as 1h, or a cron expression such as "0 3 * * *"',
  (value) => parseSchedule(value, "UTC"),
);

const site = z.preprocess(
  (input) => (typeof input === "string" ? { url: input } : input),
  BUILT_IN_PROBES.url,
);

const database = z.preprocess(
  (input) => (typeof input === "string" ? { url: input } : input),
  section({ url: text, allow_privileged: flag.prefault(false) }),
);

const budget = {
  daily_budget: key(
    usd.optional(),
    "US dollars a day for all agents. Setting it turns portfolio mode on.",
  ),
  exploration: key(
    number(0, 10).prefault(0.15),
    "How much the allocator favours agents with few ratings.",
  ),
  max_unrated: key(count(0).prefault(5), "How many runs may await your rating at a time."),
  max_pending: key(count(0).prefault(3), "Waiting plans at which agents that propose are held."),
  timezone: key(
    timezone.optional(),
    "Where the day turns and cron fires. Default: the machine's zone.",
  ),
};

const models = {
  provider: key(provider.optional(), `One of ${PROVIDER_NAMES.join(", ")}.`, "LAB"),
  model: key(model.optional(), "The model of each agent that names none.", "MODEL"),
  base_url: key(webUrl.optional(), "The provider's address. `openai-compatible` needs it."),
  api_key: key(token.optional(), "The provider's key, in place of its usual variable."),
  fallback: key(
    z.array(fallbackModel, { error: "expected a list, such as [{ model: haiku }]." }).prefault([]),
    "Models to try next, each with `model` and optionally `provider`, `base_url` and `api_key`.",
  ),
  prices: key(
    named(price, "my-model: { input: 3, output: 15 }").prefault({}),
    "By model, US dollars per million tokens: `input`, `output`, and optionally `cache_read` and `cache_write`.",
  ),
  temperature: key(number(0, 2).optional(), "Default: 0.2, where the model takes one."),
  max_turns: key(maxTurns.prefault(40), "Model steps in a run."),
  run_timeout: key(timeout.prefault("15m"), "The longest that a run may take."),
  prompt_path: key(
    text.optional(),
    "The system prompt. Default: `prompts/system.md`, else the bundled one.",
    "PROMPT_PATH",
  ),
};

const reach = {
  read_root: key(text.prefault("."), "The application's folder.", "READ_ROOT"),
  extra_roots: key(list(text).prefault([]), "Further folders, read by absolute path."),
  storage_path: key(
    text.prefault(".watchd/storage"),
    "Reports, and what `write_file` writes.",
    "STORAGE_PATH",
  ),
  logs: key(
    list(text).prefault([]),
    "The logs that `health` reads, as globs, `journal:UNIT` or `docker:NAME`, or `off` if there are none. Default: the usual places.",
  ),
  mask_emails: key(flag.prefault(true), "Each email address in a log gives way to a stand-in."),
  urls: key(
    list(site).prefault([]),
    "Addresses that `health` requests: each a URL, or `url` with the other keys of `builtin:url`.",
  ),
  jobs: key(
    named(jobSchedule, "invoices: 1h").prefault({}),
    "By name, how often a job must check in through `watchd job`: an interval or a cron expression.",
  ),
  tools: key(
    named(flag, "fetch: false").prefault({}),
    "`name: false` removes a function from every agent. The variable is `WATCHD_TOOLS_<NAME>`.",
  ),
  fetch: section({
    allow_hosts: key(list(host).prefault([]), "Private hosts that scripts may reach."),
    only_hosts: key(list(host).optional(), "When set, every other host is closed."),
  }).prefault({}),
  commands: key(
    named(command, "queue: [docker, ps]").prefault({}),
    "Further names for `introspect`, each a fixed argument list.",
  ),
  introspect_allowlist: key(list(text).optional(), "When set, `introspect` runs only these."),
  databases: key(
    named(database, 'shop: "${DATABASE_URL}"').prefault({}),
    "By name, a URL for `sql`, or `url` with `allow_privileged`. Health checks each.",
  ),
  redis: key(
    named(text, 'cache: "${REDIS_URL}"').prefault({}),
    "By name, a URL for `redis`. Health checks each, and the queues in it.",
  ),
  github: section({
    token: key(
      token.optional(),
      "With `github.repo`, turns `open_pr` and `list_pr` on.",
      "GITHUB_TOKEN",
    ),
    repo: key(
      matching("owner/name", /^[\w.-]+\/[\w.-]+$/, { isSecret: true }).optional(),
      "`owner/name`.",
      "GITHUB_REPO",
    ),
    api_url: key(webUrl.optional(), "For GitHub Enterprise.", "GITHUB_API_URL"),
  }).prefault({}),
};

const limits = {
  sandbox: section({
    memory_limit: key(
      count(MEGABYTE, 1024 * MEGABYTE).prefault(32 * MEGABYTE),
      "Bytes for each script.",
      "LUA_MEMORY",
    ),
    cpu_limit: key(number(0.01, 3600).prefault(10), "Seconds for each script.", "LUA_CPU"),
  }).prefault({}),
  web_timeout: key(number(0.01, 3600).prefault(30), "Seconds for each web request.", "WEB_TIMEOUT"),
  limits: section({
    glob_matches: key(count(1).prefault(5000), "Matches of a `glob`.", "GLOB_MATCHES"),
    search_files: key(count(1).prefault(2000), "Files with matches in a search.", "SEARCH_FILES"),
    search_matches: key(count(1).prefault(500), "Matches of a search.", "SEARCH_MATCHES"),
    file_bytes: key(
      count(1).prefault(MEGABYTE),
      "Bytes that one file operation loads.",
      "FILE_BYTES",
    ),
    fetch_bytes: key(count(1).prefault(MEGABYTE), "Bytes of a fetched body.", "FETCH_BYTES"),
  }).prefault({}),
};

const minSeverity = key(
  oneOf(["minor", "major"]).prefault("minor"),
  "`major` keeps minor news off this channel.",
);

const mailbox = scalar("an email address", (value) => (isMailbox(value) ? value : undefined));

const smtpUrl = scalar(
  "a URL such as smtps://user:password@host, with any / ? or # in the password written as %2F, %3F or %23",
  (value) => (isSmtpUrl(value) ? value : undefined),
  { isSecret: true },
);

const reporting = {
  reporting: section({
    telegram: section({
      bot_token: key(
        token.optional(),
        "With `recipients`, turns Telegram on.",
        "TELEGRAM_BOT_TOKEN",
      ),
      recipients: key(
        list(chat).prefault([]),
        "Each is `chat_id`, `chat_id:thread_id` or `@channel`.",
        "TELEGRAM_RECIPIENTS",
      ),
      approvers: key(
        list(matching("a user's numeric id", /^\d+$/)).optional(),
        "Users who may press buttons, give commands and ask. Default: the recipient of a private chat.",
      ),
      api_root: key(webUrl.optional(), "For a Bot API server of your own."),
      chunk_pacing_ms: key(
        count(0, 60_000).prefault(300),
        "The pause between the messages of a report.",
        "TELEGRAM_CHUNK_PACING_MS",
      ),
      min_severity: minSeverity,
    }).prefault({}),
    slack: section({
      webhook_url: key(webUrl.optional(), "An incoming webhook."),
      min_severity: minSeverity,
    }).prefault({}),
    email: section({
      smtp_url: key(
        smtpUrl.optional(),
        "`smtps://user:password@host`, or `smtp://…:587` for STARTTLS.",
      ),
      from: key(mailbox.optional(), "The sender's address."),
      to: key(list(mailbox).prefault([]), "With `smtp_url` and `from`, turns email on."),
      min_severity: minSeverity,
    }).prefault({}),
    ntfy: section({
      url: key(webUrl.optional(), "The topic's URL."),
      token: key(token.optional(), "For a protected topic."),
      min_severity: minSeverity,
    }).prefault({}),
    webhook: section({
      url: key(webUrl.optional(), "Gets each report as JSON."),
      headers: key(named(text, "Authorization: Bearer …").optional(), "Sent with each request."),
      min_severity: minSeverity,
    }).prefault({}),
    quiet_hours: key(
      timeRange.optional(),
      "When minor news waits, such as `22:00-07:00`. Default: never.",
    ),
    repeat_until_ack: key(
      duration("1m", "7d").optional(),
      "How often a major incident is told again until you acknowledge it. Default: never.",
    ),
    report: key(
      reportMode.prefault("changes"),
      "`always` reports every scheduled run, healthy ones too.",
    ),
    digest_at: key(
      timeOfDay.optional(),
      "When the daily digest goes out, such as `08:00`. Default: never.",
    ),
  }).prefault({}),
  heartbeat_url: key(
    webUrl.optional(),
    "Pinged while the scheduler is ticking, unless every channel is failing.",
  ),
};

const operation = {
  max_concurrent_runs: key(
    count(1, 1000).prefault(4),
    "Scheduled runs side by side, not counting those of critical agents.",
  ),
  plan_ttl: key(duration("1s", "365d").prefault("7d"), "How long a plan can be approved."),
  retention: key(
    duration("1s", "3650d").prefault("30d"),
    "How long transcripts and reports are kept.",
  ),
  store: key(
    url("a postgres:// URL", /^postgres(ql)?:$/).optional(),
    "A `postgres://` URL. Default: SQLite in `.watchd/`.",
  ),
  host: key(hostName.optional(), "This machine's name in a fleet."),
};

/** Under the headings of the settings page. */
export const SETTINGS_BY_TOPIC = {
  Budget: budget,
  Models: models,
  "What agents can reach": reach,
  Limits: limits,
  Reporting: reporting,
  Operation: operation,
};

export const settingsKeys = section({
  ...budget,
  ...models,
  ...reach,
  ...limits,
  ...reporting,
  ...operation,
});

export type SettingsValues = z.output<typeof settingsKeys>;
