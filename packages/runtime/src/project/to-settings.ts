import { impliedProvider } from "@watch/engine";
import { SECOND_MS } from "../util/clock.js";
import { toUrlTarget } from "./built-in-probes.js";
import type { SettingsValues } from "./declarations/settings-keys.js";
import { resolvePath } from "./resolve-path.js";
import type { Settings } from "./settings.js";

function mapValues<From, To>(
  record: Record<string, From>,
  map: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}

function toReporting(reporting: SettingsValues["reporting"]): Settings["reporting"] {
  const { telegram, slack, email, ntfy, webhook } = reporting;

  return {
    telegram:
      telegram.bot_token && telegram.recipients.length > 0
        ? {
            botToken: telegram.bot_token,
            recipients: telegram.recipients,
            apiRoot: telegram.api_root,
            chunkPacingMs: telegram.chunk_pacing_ms,
            approvers: telegram.approvers,
          }
        : undefined,
    slack: slack.webhook_url ? { webhookUrl: slack.webhook_url } : undefined,
    email:
      email.smtp_url && email.from && email.to.length > 0
        ? { smtpUrl: email.smtp_url, from: email.from, to: email.to }
        : undefined,
    ntfy: ntfy.url ? { url: ntfy.url, token: ntfy.token } : undefined,
    webhook: webhook.url ? { url: webhook.url, headers: webhook.headers } : undefined,
    minSeverity: mapValues(
      { telegram, slack, email, ntfy, webhook },
      ({ min_severity }) => min_severity,
    ),
    quietHours: reporting.quiet_hours,
    repeatUntilAckMs: reporting.repeat_until_ack,
    report: reporting.report,
    digestAt: reporting.digest_at,
  };
}

/** Gives checked values the runtime's names and units. */
export function toSettings(
  values: SettingsValues,
  dir: string,
  home: string | undefined,
): Settings {
  const { github, limits, sandbox } = values;
  const timezone = values.timezone ?? machineTimezone();
  const absolute = (path: string): string => resolvePath(dir, path, home);

  return {
    dailyBudgetUsd: values.daily_budget,
    exploration: values.exploration,
    maxUnrated: values.max_unrated,
    maxPending: values.max_pending,
    timezone,

    provider: values.provider,
    model: values.model,
    baseUrl: values.base_url,
    apiKey: values.api_key,
    fallback: values.fallback.map(({ provider, model, base_url, api_key }) => ({
      provider: provider ?? values.provider ?? impliedProvider(model),
      model,
      baseUrl: base_url,
      apiKey: api_key,
    })),
    prices: mapValues(values.prices, ({ input, output, cache_read, cache_write }) => ({
      input,
      output,
      cacheRead: cache_read,
      cacheWrite: cache_write,
    })),
    temperature: values.temperature,
    maxTurns: values.max_turns,
    runTimeoutMs: values.run_timeout,
    promptPath: values.prompt_path && absolute(values.prompt_path),

    readRoot: absolute(values.read_root),
    extraRoots: values.extra_roots.map(absolute),
    storageDir: absolute(values.storage_path),
    logs: /^(off|false|no|none)$/i.test(values.logs.join()) ? "off" : values.logs,
    maskEmails: values.mask_emails,
    urls: values.urls.map(toUrlTarget),
    jobs: mapValues(values.jobs, (job) => (job.kind === "cron" ? { ...job, timezone } : job)),
    tools: values.tools,
    sandbox: {
      memoryBytes: sandbox.memory_limit,
      cpuMs: Math.round(sandbox.cpu_limit * SECOND_MS),
    },
    limits: {
      globMatches: limits.glob_matches,
      searchFiles: limits.search_files,
      searchMatches: limits.search_matches,
      fileBytes: limits.file_bytes,
      fetchBytes: limits.fetch_bytes,
      webTimeoutMs: Math.round(values.web_timeout * SECOND_MS),
    },
    fetch: { allowHosts: values.fetch.allow_hosts, onlyHosts: values.fetch.only_hosts },
    commands: values.commands,
    introspectAllowlist: values.introspect_allowlist,
    databases: mapValues(values.databases, ({ url, allow_privileged }) => ({
      url,
      allowPrivileged: allow_privileged,
    })),
    redis: values.redis,
    github:
      github.token && github.repo
        ? { token: github.token, repo: github.repo, apiUrl: github.api_url }
        : undefined,

    reporting: toReporting(values.reporting),
    heartbeatUrl: values.heartbeat_url,

    maxConcurrentRuns: values.max_concurrent_runs,
    planTtlMs: values.plan_ttl,
    retentionMs: values.retention,
    store: values.store,
    host: values.host,
  };
}

/** With a `TZ` that it does not know, Node reports no usable zone and runs on UTC. */
function machineTimezone(): string {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();

  return timeZone && timeZone !== "Etc/Unknown" ? timeZone : "UTC";
}

/** A warning for each feature that needs two settings and has one. */
export function halfSetPairs({ github, reporting: { telegram, email } }: SettingsValues): string[] {
  const warnings: string[] = [];

  if (Boolean(telegram.bot_token) !== telegram.recipients.length > 0) {
    warnings.push("Telegram is off: reporting.telegram needs both bot_token and recipients.");
  }

  if (new Set([email.smtp_url, email.from, email.to[0]].map(Boolean)).size > 1) {
    warnings.push("Email is off: reporting.email needs smtp_url, from and to.");
  }

  if (Boolean(github.token) !== Boolean(github.repo)) {
    warnings.push("Pull requests are off: github needs both token and repo.");
  }

  return warnings;
}
