export { createEmailReporter, type EmailOptions, isMailbox, isSmtpUrl } from "./email/email.js";
export { createNtfyReporter, type NtfyOptions } from "./http/ntfy.js";
export { createSlackReporter, type SlackOptions } from "./http/slack.js";
export { createWebhookReporter, type WebhookOptions } from "./http/webhook.js";
export { loadMarkdownLexer } from "./markdown/load-lexer.js";
export type {
  Button,
  Chart,
  Delivery,
  IncidentUpdate,
  Incoming,
  ListenOptions,
  Message,
  MessageRef,
  Progress,
  RecipientDelivery,
  Reporter,
  SendOptions,
} from "./reporter.js";
export { reveal } from "./reveal.js";
export { createTelegramReporter, type TelegramOptions } from "./telegram/telegram.js";
