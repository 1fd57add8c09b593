import {
  demand,
  type FakeService,
  type Refusal,
  type Reply,
  type ServiceRequest,
  startFakeService,
  Violation,
} from "./fake-service.js";
import { readMessage, readPhoto, type TelegramMessage } from "./telegram-message.js";
import {
  BOT,
  chatOf,
  type Press,
  type Speaker,
  type TelegramAnswer,
  Updates,
} from "./telegram-updates.js";

export type { Fault } from "./fake-service.js";
export type { TelegramMessage } from "./telegram-message.js";

const GROUP_MESSAGES_PER_MINUTE = 20;

const DESCRIPTIONS: Record<number, string> = {
  400: "Bad Request: can't parse entities: unsupported start tag",
  401: "Unauthorized",
  403: "Forbidden: bot was blocked by the user",
  409: "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
  429: "Too Many Requests: retry later",
};

export interface FakeTelegramOptions {
  botToken?: string;
  /** The chats that exist. Default: all. */
  chats?: (string | number)[];
  /** An idle long poll ends after this, whatever it asked for. Default: 1,000. */
  maxPollMs?: number;
  /** The clock for the limit of 20 messages a minute in a group. */
  now?(): number;
}

export interface FakeTelegram extends FakeService {
  apiRoot: string;
  botToken: string;
  /** Accepted messages, oldest first. */
  messages: TelegramMessage[];
  /** What was said back to presses and commands. */
  answers: TelegramAnswer[];
  /** From now on the group answers only to its new id. */
  migrate(from: string | number, to: number): void;
  /** Presses the button with this label on `message`, or on the newest that has one. Gives the answer. */
  press(label: string | RegExp, options?: Press & { message?: TelegramMessage }): Promise<string>;
  /** Sends callback data that no button need carry. Gives the answer. */
  pressData(data: string, options: Press & { chatId: string | number }): Promise<string>;
  /** Says `text`, such as `/status` or a question. Gives the answer, and stays pending if there is none. */
  command(text: string, options: Speaker & { chatId: string | number }): Promise<string>;
}

/** The Bot API method of a request, for `failWhen`. */
export function methodOf(request: ServiceRequest): string {
  return request.path.split("/").at(-1) ?? "";
}

/** A strict Bot API on loopback. `failNext` counts `sendMessage` calls only. */
export async function startFakeTelegram(options: FakeTelegramOptions = {}): Promise<FakeTelegram> {
  const { botToken = "123456:fake-bot-token_for-loopback-tests", chats } = options;
  const { maxPollMs = 1000, now = Date.now } = options;

  const messages: TelegramMessage[] = [];
  const updates = new Updates();
  const migrations = new Map<string, number>();
  const groupSends: { chatId: string; at: number }[] = [];
  let nextMessageId = 1;

  function accept(message: TelegramMessage): Reply {
    const { chatId } = message;

    if (chatId.startsWith("-")) {
      const recent = groupSends.filter(
        (sent) => sent.chatId === chatId && sent.at > now() - 60_000,
      );

      if (recent[0] && recent.length >= GROUP_MESSAGES_PER_MINUTE) {
        const retryAfterSeconds = Math.ceil((recent[0].at + 60_000 - now()) / 1000);

        return refuse({ status: 429, retryAfterSeconds });
      }

      groupSends.push({ chatId, at: now() });
    }

    messages.push(message);

    if (message.replyTo) {
      updates.reply(message);
    }

    return ok({ message_id: message.id, chat: chatOf(chatId), text: message.text });
  }

  async function answer(request: ServiceRequest, gone: AbortSignal): Promise<Reply> {
    const { body } = request;
    const chatId = String(body.chat_id);

    demand(request.path === `/bot${botToken}/${methodOf(request)}`, "Unauthorized", 401);

    if (migrations.has(chatId)) {
      const description = "Bad Request: group chat was upgraded to a supergroup chat";

      return failure(400, description, { migrate_to_chat_id: migrations.get(chatId) });
    }

    if ("chat_id" in body && chats?.every((chat) => !isSameChat(chat, chatId))) {
      return failure(400, "Bad Request: chat not found");
    }

    switch (methodOf(request)) {
      case "sendMessage":
        return accept(readMessage(nextMessageId++, body));
      case "sendPhoto":
        return accept(readPhoto(nextMessageId++, body));
      case "getMe":
        return ok(BOT);
      case "getChat":
        return ok(chatOf(chatId));
      case "getChatMember":
        return ok({ status: "administrator", can_post_messages: true, user: BOT });
      case "sendChatAction":
        return ok(true);
      case "answerCallbackQuery":
        return updates.popUp(String(body.callback_query_id), body.text as string | undefined)
          ? ok(true)
          : failure(400, "Bad Request: query is too old and response timeout expired");
      case "getUpdates": {
        const waitMs = Math.min(Number(body.timeout ?? 0) * 1000, maxPollMs);
        const limit = Number(body.limit ?? 100);
        const result = await updates.poll(Number(body.offset ?? 0), limit, waitMs, gone);

        return result === "conflict" ? refuse({ status: 409 }) : ok(result);
      }
      default:
        throw new Violation("Not Found", 404);
    }
  }

  const isSend = (request: ServiceRequest) => methodOf(request) === "sendMessage";
  const { origin, ...service } = await startFakeService({ isSend, answer, refuse });

  return {
    ...service,
    apiRoot: origin,
    botToken,
    messages,
    answers: updates.answers,
    migrate: (from, to) => void migrations.set(String(from), to),
    pressData: (data, press) => updates.press(data, { id: nextMessageId++ }, press),
    command: (text, sender) => updates.say(text, nextMessageId++, sender),

    press(label, { message, ...press } = {}) {
      const buttonOn = (candidate: TelegramMessage) =>
        candidate.buttons.find((button) =>
          typeof label === "string" ? button.label === label : label.test(button.label),
        );
      const target = message ?? messages.findLast(buttonOn);
      const button = target && buttonOn(target);

      if (!button) {
        throw new Error(`No message has the button ${label}.`);
      }

      return updates.press(button.data, target, { chatId: target.chatId, ...press });
    },
  };
}

function isSameChat(known: string | number, chatId: string): boolean {
  return String(known) === chatId || String(chatOf(known).id) === chatId;
}

function ok(result: unknown): Reply {
  return { status: 200, body: { ok: true, result } };
}

function failure(status: number, description: string, parameters?: object): Reply {
  return { status, body: { ok: false, error_code: status, description, parameters } };
}

function refuse({ status, description, retryAfterSeconds }: Refusal, echo = ""): Reply {
  const words = description ?? DESCRIPTIONS[status] ?? "Internal Server Error";

  return failure(status, words + echo, { retry_after: retryAfterSeconds });
}
