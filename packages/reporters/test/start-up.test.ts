import { expect, it, vi } from "vitest";

const loaded = vi.hoisted((): string[] => []);

vi.mock("grammy", (original) => {
  loaded.push("grammy");

  return original();
});

vi.mock("marked", (original) => {
  loaded.push("marked");

  return original();
});

vi.mock("nodemailer", (original) => {
  loaded.push("nodemailer");

  return original();
});

it("loads each heavy library only when a message needs it", async () => {
  const { slack, telegram } = await import("./support/channels.js");
  const channels = { slack: await slack(), telegram: await telegram() };

  expect(loaded).toEqual([]);

  await channels.slack.reporter.send({ markdown: "a" });
  expect(loaded).toEqual(["marked"]);

  await channels.telegram.reporter.send({ markdown: "a" });
  expect(loaded).toEqual(["marked", "grammy"]);
});
