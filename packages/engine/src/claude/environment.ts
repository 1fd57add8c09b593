import type { Assignment } from "../engine.js";
import type { ModelChoice } from "../providers.js";

type Variables = Record<string, string>;

/** What `claude` needs to be found, to log in and to reach its service. */
const PASSED_ON = [
  /^(PATH|HOME|USER|XDG_CONFIG_HOME|CLAUDE_CONFIG_DIR)$/,
  /^(ANTHROPIC_|CLAUDE_CODE_(OAUTH_TOKEN|USE_|SKIP_\w+_AUTH|CLIENT_|DISABLE_|MAX_))/,
  /^(DISABLE_TELEMETRY|DISABLE_ERROR_REPORTING|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/,
  /^(https?|no)_proxy$/i,
];

/** A cloud's credentials are passed on only when `claude` is told to use that cloud. */
const CLOUDS = {
  CLAUDE_CODE_USE_BEDROCK: /^AWS_/,
  CLAUDE_CODE_USE_VERTEX: /^(CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_APPLICATION_CREDENTIALS)$/,
};

/** Its own ten retries would take minutes of the run, before any fallback had its turn. */
const DEFAULTS: Variables = { CLAUDE_CODE_MAX_RETRIES: "3" };

const FIXED: Variables = {
  // Otherwise `@.env` in a log line that the prompt quotes sends that file, even with no tools.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  DISABLE_AUTOUPDATER: "1",
  // The tools are offered from the first turn, and their results, already capped, arrive whole.
  ENABLE_TOOL_SEARCH: "false",
  MAX_MCP_OUTPUT_TOKENS: "200000",
};

export function environmentOf(
  { apiKey, baseUrl }: ModelChoice,
  { variables, claude }: Pick<Assignment, "variables" | "claude">,
): Variables {
  const clouds = Object.entries(CLOUDS).filter(([name]) => variables[name]);
  const patterns = [...PASSED_ON, ...clouds.map(([, pattern]) => pattern)];
  const own = Object.entries(variables).filter(([name]) => patterns.some((p) => p.test(name)));

  const env: Variables = {
    ...DEFAULTS,
    ...Object.fromEntries(own),
    ...claude.env,
    ...(apiKey && { ANTHROPIC_API_KEY: apiKey }),
    ...(baseUrl && { ANTHROPIC_BASE_URL: baseUrl.replace(/\/v1\/?$/, "") }),
    ...FIXED,
  };

  // Calls and their results must not go by way of a proxy.
  const direct = [env.no_proxy ?? env.NO_PROXY, "127.0.0.1"].filter(Boolean).join(",");

  return { ...env, NO_PROXY: direct, no_proxy: direct };
}
