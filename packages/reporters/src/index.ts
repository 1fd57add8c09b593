export { createNtfyReporter, type NtfyOptions } from "./http/ntfy.js";
export { createSlackReporter, type SlackOptions } from "./http/slack.js";
export { createWebhookReporter, type WebhookOptions } from "./http/webhook.js";
export type {
  Button,
  Delivery,
  ListenOptions,
  Message,
  Progress,
  RecipientDelivery,
  Reporter,
  SendOptions,
} from "./reporter.js";
export { createTelegramReporter, type TelegramOptions } from "./telegram/telegram.js";
