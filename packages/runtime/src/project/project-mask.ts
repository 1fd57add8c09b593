import { createMask, type Mask } from "@watch/capabilities";
import { PROVIDERS } from "@watch/engine";
import type { Agent } from "./agent.js";
import type { Configuration } from "./load-settings.js";

type Entry = [name: string, value: string];

const OWN_VARIABLE = /^(WATCHD|WATCHMAN|CLAUDE|ANTHROPIC)_/;

/** `Authorization: Bearer x` is secret in its last word, under a name that may not say so. */
function credentialsIn(headers: Record<string, string> = {}): string[] {
  return Object.entries(headers)
    .filter(([name]) => /auth|key|token|secret|signature|cookie/i.test(name))
    .map(([, value]) => value.replace(/^\w+ /, ""));
}

/** Whoever has such an address can post to it. A bare host is no secret, and may be watched. */
function isCapabilityUrl(url: string | undefined): boolean {
  return url !== undefined && new URL(url).href !== `${new URL(url).origin}/`;
}

function certainSecrets(
  { settings, variables }: Configuration,
  agents: readonly Agent[],
): string[] {
  const { telegram, slack, ntfy, webhook } = settings.reporting;
  const servers = agents.flatMap(({ mcpServers }) => Object.values(mcpServers));

  const secrets = [
    ...Object.values(PROVIDERS).flatMap(({ keyVariables }) =>
      keyVariables.map((name) => variables[name]?.trim()),
    ),
    ...[settings, ...settings.fallback].map(({ apiKey }) => apiKey),
    ...[settings.github?.token, telegram?.botToken, ntfy?.token],
    ...[slack?.webhookUrl, ntfy?.url, webhook?.url, settings.heartbeatUrl].filter(isCapabilityUrl),
    ...credentialsIn(webhook?.headers),
    ...servers.flatMap((server) => ("url" in server ? credentialsIn(server.headers) : [])),
  ];

  return [...new Set(secrets)].filter((secret): secret is string => Boolean(secret));
}

/** Values that are secret if they look it, by their name or their shape. */
function possibleSecrets(configuration: Configuration, agents: readonly Agent[]): Entry[] {
  const { settings, variables, dotEnvs } = configuration;
  const passedOn = new Set(agents.flatMap(({ env }) => env));
  const servers = agents.flatMap(({ mcpServers }) => Object.values(mcpServers));
  const urls = [
    settings.store,
    settings.baseUrl,
    settings.reporting.email?.smtpUrl,
    ...Object.values(settings.databases).map(({ url }) => url),
    ...Object.values(settings.redis),
  ];

  const commandLines = JSON.stringify([settings.commands, servers]);

  // A path is never the secret, though `PWD` has the name of one.
  const isOurs = ([name, value]: Entry): boolean =>
    OWN_VARIABLE.test(name) ||
    passedOn.has(name) ||
    (!value.startsWith("/") && commandLines.includes(value));

  return [
    ...dotEnvs.flatMap(Object.entries),
    ...Object.entries(variables).filter(isOurs),
    ...servers.flatMap((server) =>
      "url" in server ? [["URL", server.url] as Entry] : Object.entries(server.env ?? {}),
    ),
    ...urls.flatMap((url): Entry[] => (url ? [["URL", url]] : [])),
  ];
}

export function maskFor(configuration: Configuration, agents: readonly Agent[]): Mask {
  // One name can have several values, in two `.env` files for instance. A prefix keeps them all.
  const entries = possibleSecrets(configuration, agents).map(([name, value], index) => [
    `V${index}_${name}`,
    value,
  ]);

  return createMask({
    secrets: certainSecrets(configuration, agents),
    env: Object.fromEntries(entries),
  });
}
