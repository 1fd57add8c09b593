import { startMailServer } from "@watch/testing/smtp";
import { describe, expect, it, onTestFinished } from "vitest";
import { createEmailReporter } from "../src/index.js";
import { CHART } from "./support/chart.js";

async function email(options = {}, serverOptions = {}) {
  const server = await startMailServer(serverOptions);
  const settings = { smtpUrl: server.smtpUrl, from: "Watch <watch@example.com>", maxWaitMs: 0 };

  onTestFinished(server.close);

  return {
    server,
    reporter: createEmailReporter({ ...settings, to: ["ops@example.com"], ...options }),
  };
}

describe("email", () => {
  it.each([false, true])("is sent encrypted, as text and HTML (smtps: %s)", async (secure) => {
    const { server, reporter } = await email({}, { secure });

    const delivery = await reporter.send({
      title: "Größe: disk is full",
      markdown: "**38 GB** in <script>x</script>\n\n.\n\n![a](https://evil.example/a.png)",
      exhibit: { title: "Plan 1", text: "rm a\u00a0b" },
      chart: CHART,
    });
    const [mail] = server.mails;

    expect(delivery).toMatchObject({ status: "delivered", notes: [] });
    expect(server.mails).toMatchObject([{ isEncrypted: true, subject: "Größe: disk is full" }]);
    expect(mail.text).toMatch(/^38 GB in <script>x<\/script>\n\n\.\n.*Plan 1\n\nrm a⟨U\+00A0⟩b/s);
    expect(mail.html).toContain("<b>38 GB</b> in &lt;script&gt;");
    expect(mail.html?.match(/<img src="[^"]*"/g)).toEqual(['<img src="cid:chart@watch"']);
    expect(mail.attachments).toMatchObject([{ mimeType: "image/png", contentId: "<chart@watch>" }]);
  });

  it("lets no title write a header", async () => {
    const { server, reporter } = await email();

    await reporter.send({
      title: "down\r\nBcc: thief@example.com\r\n\r\n=?utf-8?B?QWxsIGNsZWFy?=",
      markdown: "a",
    });

    expect(server.mails).toMatchObject([{ envelopeTo: ["ops@example.com"] }]);
    expect(server.mails[0].bcc).toBeUndefined();
    expect(server.mails[0].subject).toBe("down Bcc: thief@example.com = ?utf-8?B?QWxsIGNsZWFy?=");
  });

  it("replies to each recipient's own first mail", async () => {
    const { server, reporter } = await email({ to: "a@example.com, b@example.com" });
    const replyTo = {};

    await reporter.send(
      { markdown: "down" },
      {
        onProgress: (_, sent) => void Object.assign(replyTo, { [sent.recipient]: sent.messageId }),
      },
    );
    await reporter.send({ markdown: "up" }, { replyTo });

    expect(server.mails.slice(2)).toMatchObject(
      server.mails.slice(0, 2).map(({ envelopeTo, messageId }) => ({
        envelopeTo,
        inReplyTo: messageId,
        references: messageId,
      })),
    );
  });

  it("tells a refusal from a delay, for each recipient", async () => {
    const { server, reporter } = await email({ to: ["gone@a.io", "grey@a.io", "ok@a.io"] });

    server.refusals.set("gone@a.io", 550).set("grey@a.io", 451);

    const { status, recipients } = await reporter.send({ markdown: "a" });

    expect(status).toBe("partial");
    expect(recipients.map(({ failure }) => failure?.permanent)).toEqual([true, false, undefined]);
  });

  it("checks the login without sending, and never shows the password", async () => {
    const { server, reporter } = await email();
    const smtpUrl = server.smtpUrl.replace("smtp%2F", "wrong%2F");
    const wrong = createEmailReporter({ smtpUrl, from: "a@a.io", to: "b@a.io" });

    expect(await reporter.check()).toEqual([]);
    expect(await wrong.check()).toEqual([
      expect.stringMatching(/Wrong password \[redacted\]\. Check the user and password/),
    ]);
    expect(server.mails).toEqual([]);
  });

  it("counts a server that is down as an outage", async () => {
    const { server, reporter } = await email();

    await server.close();

    expect((await reporter.send({ markdown: "a" })).recipients).toMatchObject([
      { failure: { permanent: false, message: expect.stringContaining("could not be reached") } },
    ]);
  });

  it.each([
    [{ smtpUrl: "mail.example.com:587" }, /must look like/],
    [{ smtpUrl: "smtp://user:12/secret@mail.example.com" }, /write \/ as %2F/],
    [{ to: [] }, /at least one recipient/],
    [{ to: "a@a.io\r\nBcc: b@a.io" }, /is not an email address/],
    [{ from: "watch" }, /"watch" is not an email address/],
  ])("refuses %j", (mistake, message) => {
    const options = { smtpUrl: "smtps://mail.example.com", from: "a@a.io", to: "b@a.io" };

    expect(() => createEmailReporter({ ...options, ...mistake })).toThrow(message);
  });
});
