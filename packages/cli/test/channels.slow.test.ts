import { startMailServer } from "@watch/testing/smtp";
import { startFakeTelegram } from "@watch/testing/telegram";
import { expect, it, onTestFinished } from "vitest";
import { agentFile, createProject, until } from "./watchd.js";

const files = {
  "agents/queue.md": agentFile("schedule: 1h\nprobe: queue.lua", ""),
  "queue.lua": 'watch.list_dir() watch.finding{key="q", severity="major", title="Queue is stuck"}',
};

async function onTelegram(model?) {
  const fake = await startFakeTelegram();
  const telegram = { bot_token: fake.botToken, recipients: "7", api_root: fake.apiRoot };

  onTestFinished(fake.close);

  return {
    fake,
    ...(await createProject({ files, model, settings: { reporting: { telegram } } })),
  };
}

it("fails up --once while the channel refuses, and pages as soon as it works", async () => {
  const { fake, watchd, json } = await onTelegram();

  fake.failWhen(() => ({ status: 403 }));

  const refused = await watchd("up", "--once");

  expect(refused.code).toBe(1);
  expect(refused.stdout + refused.stderr).toContain("you would not be paged");

  fake.recover();

  expect((await watchd("up", "--once")).code).toBe(0);
  expect(fake.messages).toMatchObject([{ text: expect.stringContaining("Queue is stuck") }]);
  expect(await json("status")).toMatchObject({ is_cut_off: false, undelivered: [] });
});

it("keeps a conversation through a kill, and says which question was lost", async () => {
  const replies = [{ text: "The worker died." }, { hang: true }, { text: "At nine." }];
  const { fake, start, model, json } = await onTelegram(replies);
  const first = start("up");

  await until(() => expect(fake.messages).toHaveLength(1));
  await fake.command("why?", { chatId: 7, replyTo: fake.messages[0] });

  const lost = fake.command("when?", { chatId: 7 });

  await until(() => expect(model.requests).toHaveLength(2));
  first.child.kill("SIGKILL");
  await first.ended;
  start("up");

  expect(await lost).toContain("Please ask again.");
  expect(await fake.command("when was it?", { chatId: 7 })).toContain("At nine.");
  expect(model.requests[2].prompt).toMatch(/Queue is stuck.*The worker died.*when was it\?/s);
  expect(await json("ask", "--incident", "1", "and now?")).toMatchObject({ status: "success" });
  expect(model.requests[3].prompt).toMatch(/Queue is stuck.*and now\?/s);
});

it("tries email with doctor", async () => {
  const smtp = await startMailServer();
  const email = { smtp_url: smtp.smtpUrl, from: "watch@example.com", to: "ops@example.com" };
  const { watchd } = await createProject({ settings: { reporting: { email } } });

  onTestFinished(smtp.close);

  expect((await watchd("doctor", "--send")).stdout).toContain("email took a test message");
  expect(smtp.mails).toMatchObject([{ envelopeTo: ["ops@example.com"], subject: "watchd doctor" }]);
});
