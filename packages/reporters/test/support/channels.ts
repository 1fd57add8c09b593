import { startFakeNtfy } from "@watch/testing/ntfy";
import { startFakeSlack } from "@watch/testing/slack";
import { type FakeTelegramOptions, startFakeTelegram } from "@watch/testing/telegram";
import { onTestFinished } from "vitest";
import {
  createNtfyReporter,
  createSlackReporter,
  createTelegramReporter,
  type TelegramOptions,
} from "../../src/index.js";

export async function telegram(options: Partial<TelegramOptions> = {}, of?: FakeTelegramOptions) {
  const fake = await startFakeTelegram(of);
  const { botToken, apiRoot } = fake;
  const settings = { botToken, apiRoot, recipients: ["7"], chunkPacingMs: 0, ...options };

  onTestFinished(fake.close);

  return { fake, settings, reporter: createTelegramReporter(settings), secret: "fake-bot-token" };
}

export async function slack(options = {}, of = {}) {
  const fake = await startFakeSlack(of);
  const reporter = createSlackReporter({ webhookUrl: fake.webhookUrl, ...options });

  onTestFinished(fake.close);

  return { fake, reporter, secret: "WebhookSecret" };
}

export async function ntfy(options = {}) {
  const token = "tk_fakeNtfyAccessToken";
  const fake = await startFakeNtfy({ token });
  const reporter = createNtfyReporter({ url: fake.url, token, ...options });

  onTestFinished(fake.close);

  return { fake, reporter, secret: token };
}

export function numberedLines(count: number, line = (n: number) => `line ${n} of a long report`) {
  return Array.from({ length: count }, (_, n) => line(n));
}

export function textsOf(fake: { messages: { text: string }[] }): string[] {
  return fake.messages.map((message) => message.text);
}
