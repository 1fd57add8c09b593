import type { WaitOptions } from "../delivery/retry.js";
import { parseUrl } from "../http/endpoint.js";
import type { Reporter } from "../reporter.js";
import { listOf } from "../text.js";
import type { Bot, BotSettings } from "./bot.js";

const DEFAULT_CHUNK_PACING_MS = 300;

export interface TelegramOptions extends WaitOptions {
  botToken: string;
  /** Each is `chat_id`, `chat_id:thread_id` or `@channel`. A string may list several, by commas. */
  recipients: string | readonly (string | number)[];
  /** The address of a self-hosted Bot API server. */
  apiRoot?: string;
  /** The pause between the pieces of one message. Default: 300. */
  chunkPacingMs?: number;
  /** Ids of the users who may press, command and ask. Default: a private chat's recipient, there. */
  approvers?: readonly (string | number)[];
}

export function createTelegramReporter(options: TelegramOptions): Required<Reporter> {
  const settings = settingsOf(options);
  let loading: Promise<Bot> | undefined;

  function loadBot(): Promise<Bot> {
    loading ??= import("./bot.js").then(({ createBot }) => createBot(settings));

    return loading;
  }

  return {
    name: "telegram",

    async send(message, sendOptions) {
      const { send } = await import("./send.js");

      return send(await loadBot(), message, sendOptions);
    },

    async check() {
      const { check } = await import("./check.js");

      return check(await loadBot());
    },

    async listen(listenOptions) {
      const { listen } = await import("./listen.js");

      return listen(await loadBot(), listenOptions);
    },
  };
}

function settingsOf(options: TelegramOptions): BotSettings {
  const { apiRoot, chunkPacingMs = DEFAULT_CHUNK_PACING_MS, maxWaitMs } = options;
  const botToken = options.botToken?.trim();
  const recipients = listOf(options.recipients);

  if (!botToken || recipients.length === 0) {
    throw new TypeError("Telegram needs a bot token and at least one recipient.");
  }

  return {
    botToken,
    recipients,
    approvers: listOf(options.approvers),
    apiRoot: apiRoot
      ? parseUrl(apiRoot, "The Telegram API root").href.replace(/\/+$/, "")
      : undefined,
    chunkPacingMs,
    maxWaitMs,
  };
}
