import { impliedProvider, PROVIDERS } from "@watch/engine";
import { stringify } from "yaml";
import { WatchError } from "../contracts/watch-error.js";
import { paragraphs } from "../util/text.js";
import { settingsKeys } from "./declarations/settings-keys.js";
import { check } from "./input/mistake.js";

/** Where each channel's secret goes. Only the variable's name is ever written. */
const CHANNELS = {
  telegram: { key: "bot_token", variable: "TELEGRAM_BOT_TOKEN" },
  slack: { key: "webhook_url", variable: "SLACK_WEBHOOK_URL" },
  email: { key: "smtp_url", variable: "SMTP_URL" },
  ntfy: { key: "url", variable: "NTFY_URL" },
  webhook: { key: "url", variable: "REPORT_WEBHOOK_URL" },
};

const HEADER = `# Watch's settings. Every key is optional. "watchd doctor" checks them.
# Keep secrets in the environment or in .env, and write "\${NAME}" here.`;

const MODEL_HINT = `# With no model, probes run alone and nothing is spent.
# provider: anthropic
# model: ${PROVIDERS.anthropic.suggestedModel}`;

const CHANNEL_HINT = `# With no channel, reports reach only the terminal and .watchd/storage/reports.
# reporting:
#   telegram: { bot_token: "\${TELEGRAM_BOT_TOKEN}", recipients: "123456789" }`;

const BUDGET = "daily_budget: 5.00 # US dollars a day, for all agents together";

/** Under a budget a model with no price is refused, and one on the owner's server seldom has one. */
const BUDGET_HINT = `# A budget needs the model's price, in US dollars per million tokens.
# prices: { MODEL: { input: 3, output: 15 } }
# ${BUDGET}`;

const FURTHER_HINTS = `# extra_roots: [/var/log/nginx]     # logs outside this folder
# heartbeat_url: "\${HEARTBEAT_URL}" # lets an outside service notice a dead machine`;

export interface SettingsChoices {
  provider?: string;
  model?: string;
  baseUrl?: string;
  channel?: keyof typeof CHANNELS;
  /** Telegram's chat ids, or email addresses, with commas between them. Default: a variable. */
  recipients?: string;
}

export interface StarterSettings {
  /** A whole `watchd.yaml`. */
  text: string;
  /** The choices alone, as YAML. Empty if there are none. */
  chosen: string;
  /** What must be set for the choices to work. Any one name of each list will do. */
  variables: (readonly string[])[];
}

function modelPart({ provider, model, baseUrl }: SettingsChoices): Omit<StarterSettings, "text"> {
  const values = check(
    { values: { provider, model, base_url: baseUrl }, locate: () => "init" },
    settingsKeys,
  );
  const chosen = { provider: values.provider, model: values.model, base_url: values.base_url };

  if (!values.model && (values.provider || values.base_url)) {
    throw new WatchError("usage", "Name a model too: a provider alone selects none.");
  }

  if (values.provider === "openai-compatible" && !values.base_url) {
    throw new WatchError("usage", "openai-compatible needs a base URL.");
  }

  if (values.base_url && !values.provider) {
    throw new WatchError("usage", "Name a provider for this base URL, such as openai-compatible.");
  }

  if (values.base_url && new URL(values.base_url).password) {
    throw new WatchError("usage", "The base URL holds a password. Set WATCHD_BASE_URL instead.");
  }

  const { keyVariables } = PROVIDERS[values.provider ?? impliedProvider(values.model)];

  return values.model
    ? { chosen: stringify(chosen).trim(), variables: [keyVariables] }
    : { chosen: "", variables: [] };
}

function channelPart({ channel, recipients }: SettingsChoices): Omit<StarterSettings, "text"> {
  if (!channel) {
    return { chosen: "", variables: [] };
  }

  if (!Object.hasOwn(CHANNELS, channel)) {
    throw new WatchError("usage", `The channels are ${Object.keys(CHANNELS).join(", ")}.`);
  }

  const { key, variable } = CHANNELS[channel];
  const keys: Record<string, string> = { [key]: `\${${variable}}` };
  const variables = [[variable]];

  if (channel === "telegram") {
    check(
      { values: { reporting: { telegram: { recipients } } }, locate: () => "init" },
      settingsKeys,
    );

    keys.recipients = recipients || "${TELEGRAM_RECIPIENTS}";
    variables.push(recipients ? [] : ["TELEGRAM_RECIPIENTS"]);
  }

  if (channel === "email") {
    const values = { reporting: { email: { to: recipients } } };

    check({ values, locate: () => "init" }, settingsKeys);

    keys.from = "${EMAIL_FROM}";
    keys.to = recipients || "${EMAIL_TO}";
    variables.push(["EMAIL_FROM"], recipients ? [] : ["EMAIL_TO"]);
  }

  return { chosen: stringify({ reporting: { [channel]: keys } }).trim(), variables };
}

/** Throws a `WatchError` for choices that would not load or not work. */
export function starterSettings(choices: SettingsChoices): StarterSettings {
  const model = modelPart(choices);
  const channel = channelPart(choices);
  const text = paragraphs(
    HEADER,
    model.chosen || MODEL_HINT,
    choices.provider === "openai-compatible" ? BUDGET_HINT : BUDGET,
    channel.chosen || CHANNEL_HINT,
    FURTHER_HINTS,
  );

  return {
    text: `${text}\n`,
    chosen: paragraphs(model.chosen, channel.chosen),
    variables: [...model.variables, ...channel.variables],
  };
}
