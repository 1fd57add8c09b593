import type { SendError } from "../delivery/send-error.js";
import type { Bot } from "./bot.js";
import { addressOf } from "./chats.js";

const NETWORK_REMEDY = "Check the network and the API root.";

export async function check(bot: Bot): Promise<string[]> {
  let botId: number;

  try {
    botId = (await bot.client("getMe", undefined)).id;
  } catch (error) {
    return [withRemedy(error as SendError, "Copy the bot token from @BotFather again.")];
  }

  const problems = bot.approvers
    .filter((approver) => !/^\d+$/.test(approver))
    .map((approver) => `The approver ${approver} is not a user id. Use the person's numeric id.`);

  for (const recipient of bot.recipients) {
    const problem = await problemWith(bot, recipient, botId).catch((error: SendError) =>
      withRemedy(error, "Check the id, then press Start in the bot's chat or add it to the group."),
    );

    if (problem) {
      problems.push(`Recipient ${recipient}: ${problem}`);
    }
  }

  return problems;
}

async function problemWith({ client, chats }: Bot, recipient: string, botId: number) {
  const { chatId, threadId } = addressOf(recipient);
  const chat = await chats.follow(chatId, (id) => client("getChat", { chat_id: id }));

  if (chat.type === "private") {
    return undefined;
  }

  if (threadId !== undefined && !chat.is_forum) {
    return "the chat has no topics. Turn them on, or remove the thread id.";
  }

  const member = await client("getChatMember", { chat_id: chat.id, user_id: botId });
  const mayPost =
    chat.type === "channel"
      ? member.status === "administrator" && member.can_post_messages
      : !["left", "kicked"].includes(member.status) &&
        (member.status !== "restricted" || member.can_send_messages);

  return mayPost ? undefined : "the bot may not post there. Add it, with the right to post.";
}

function withRemedy(error: SendError, remedy: string): string {
  return `${error.message}. ${error.permanent ? remedy : NETWORK_REMEDY}`;
}
