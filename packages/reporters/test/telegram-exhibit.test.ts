import { HIDDEN_CHARACTERS } from "@watch/testing/hidden-characters";
import { expect, it } from "vitest";
import { numberedLines, telegram, textsOf } from "./support/channels.js";

const APPROVE = { label: "Approve", data: "approve:1", needsExhibit: true };
const REJECT = { label: "Reject", data: "reject:1" };

function plan(text: string, markdown = "The queue is stuck.") {
  const exhibit = { title: "Plan 1", text };

  return { title: "ops", markdown, exhibit, buttons: [[APPROVE, REJECT]] };
}

function labelsOf(fake) {
  return fake.messages.map((message) => message.buttons.map((button) => button.label));
}

it("shows the exhibit after the markdown, in a message of its own that has the buttons", async () => {
  const { fake, reporter } = await telegram();

  await reporter.send(plan("rm *.tmp && echo '<b>`@root`</b>' &amp;"));

  expect(textsOf(fake)).toEqual([
    "ops\n\nThe queue is stuck.",
    "ops — Plan 1\n\nrm *.tmp && echo '<b>`@root`</b>' &amp;",
  ]);
  expect(labelsOf(fake)).toEqual([[], ["Approve", "Reject"]]);
});

it.each(["ops", undefined])("lets no markdown pose as the exhibit (title %s)", async (title) => {
  const { fake, reporter } = await telegram();
  const forgery = "**ops** — <u>__Plan 1__</u>\n\n```\nls\n```";

  await reporter.send({ ...plan("reboot", forgery), title });

  const underlined = fake.messages.map(({ entities }) => entities.some(({ tag }) => tag === "u"));

  expect(underlined).toEqual([false, true]);
  expect(fake.messages[0].text.split("\n")[0]).toBe(title ?? "Report");
});

it.each([
  ...HIDDEN_CHARACTERS,
  ["a\u202eb\u2066", "a⟨U+202E⟩b⟨U+2066⟩"],
  ["a\u200b\u00a0\u3164\ufe0f\u{e0041}", "a⟨U+200B⟩⟨U+00A0⟩⟨U+3164⟩⟨U+FE0F⟩⟨U+E0041⟩"],
  ["ls\rrm\t\0", "ls⟨U+000D⟩rm⟨U+0009⟩⟨U+0000⟩"],
  ["\necho \\ \nrm\n", "⟨U+000A⟩echo \\⟨U+0020⟩\nrm⟨U+000A⟩"],
  ["⟨U+200B⟩", "⟨U+27E8⟩U+200B⟩"],
  ["café 日本", "café 日本"],
])("spells out what cannot be seen in %j", async (text, shown) => {
  const { fake, reporter } = await telegram();

  await reporter.send(plan(text, ""));

  expect(textsOf(fake)).toEqual([`ops — Plan 1\n\n${shown}`]);
});

it.each([
  ["many lines", numberedLines(300).join("\n")],
  ["a screen of spaces", `ls${" ".repeat(9000)}; reboot`],
  ["unseen characters", "\u200b".repeat(600)],
])("offers no Approve when %s need several messages", async (_, text) => {
  const { fake, reporter } = await telegram();
  const { notes } = await reporter.send(plan(text));

  expect(labelsOf(fake).flat()).toEqual(["Reject"]);
  expect(fake.messages[1].text).toMatch(/^ops — Plan 1 \(part 1 of \d\)/);
  expect(notes).toEqual([expect.stringMatching(/^Note: the "Approve" button was left out/)]);
});

it("offers no Approve without an exhibit, or on one sent as plain text", async () => {
  const { fake, reporter } = await telegram();

  await reporter.send({ ...plan("reboot"), exhibit: undefined });
  fake.failNext({ status: 400 });
  await reporter.send(plan("reboot", ""));

  expect(labelsOf(fake)).toEqual([["Reject"], ["Reject"]]);
});

it("keeps the exhibit when the markdown alone would fill 20 messages", async () => {
  const { fake, reporter } = await telegram();

  await reporter.send(plan("reboot", "**a**\n\n".repeat(3000)));

  expect(fake.messages).toHaveLength(20);
  expect(fake.messages[19].text).toBe("ops — Plan 1\n\nreboot");
  expect(labelsOf(fake)[19]).toEqual(["Approve", "Reject"]);
});

it("marks where a huge exhibit was cut", async () => {
  const { fake, reporter } = await telegram();
  const { notes } = await reporter.send(plan("x".repeat(100_000)));

  expect(fake.messages.at(-1)?.text).toMatch(/\[truncated \d+ bytes\]$/);
  expect(notes[0]).toMatch(/^Note: "Plan 1" was too long/);
});

it("still delivers a report whose button data is too long", async () => {
  const { fake, reporter } = await telegram();
  const buttons = [[{ label: "Snooze", data: "é".repeat(33) }], [REJECT]];
  const { notes } = await reporter.send({ markdown: "a", buttons });

  expect(labelsOf(fake)).toEqual([["Reject"]]);
  expect(notes).toEqual([expect.stringContaining("64 bytes")]);
});
