import type { UserFromGetMe } from "grammy/types";
import type { WaitOptions } from "../delivery/retry.js";
import { Chats } from "./chats.js";
import { type Client, createClient } from "./client.js";

export interface BotSettings extends WaitOptions {
  botToken: string;
  apiRoot?: string;
  recipients: readonly string[];
  approvers: readonly string[];
  chunkPacingMs: number;
}

/** What sending, listening and checking share. */
export interface Bot extends Omit<BotSettings, "botToken" | "apiRoot"> {
  client: Client;
  chats: Chats;
  /** The bot's own id and name, asked for once. */
  identity(signal: AbortSignal): Promise<UserFromGetMe>;
}

export function createBot({ botToken, apiRoot, ...settings }: BotSettings): Bot {
  const client = createClient(botToken, apiRoot);
  let me: UserFromGetMe | undefined;

  return {
    ...settings,
    client,
    chats: new Chats(client, settings.recipients),

    async identity(signal) {
      me ??= await client("getMe", undefined, signal);

      return me;
    },
  };
}
