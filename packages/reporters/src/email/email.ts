import type { WaitOptions } from "../delivery/retry.js";
import type { Reporter } from "../reporter.js";
import { listOf } from "../text.js";

const ADDRESS = /[^\s\p{C}<>@,;:"()\\]+@[^\s\p{C}<>@,;:"()\\]+/u.source;
const MAILBOX = new RegExp(`^(?:${ADDRESS}|[^\\p{C}<>]*<${ADDRESS}>)$`, "u");

export interface EmailOptions extends WaitOptions {
  /** `smtps://user:password@host`, or `smtp://user:password@host:587` for STARTTLS. */
  smtpUrl: string;
  /** An address, or `Name <address>`. */
  from: string;
  /** A string may list several, by commas. */
  to: string | readonly string[];
}

export interface EmailSettings extends WaitOptions {
  server: URL;
  from: string;
  to: string[];
}

export function createEmailReporter(options: EmailOptions): Reporter {
  const settings = settingsOf(options);

  return {
    name: "email",
    send: async (message, sendOptions) =>
      (await import("./send.js")).send(settings, message, sendOptions),
    check: async () => (await import("./smtp.js")).checkServer(settings.server),
  };
}

/** An address, or `Name <address>`. */
export function isMailbox(text: string): boolean {
  return MAILBOX.test(text);
}

/** A path or a fragment would be the rest of a password that was cut at its `/` or `#`. */
export function isSmtpUrl(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;

  return !!url?.host && /^smtps?:$/.test(url.protocol) && url.pathname.length <= 1 && !url.hash;
}

function settingsOf({ smtpUrl, from, to, maxWaitMs }: EmailOptions): EmailSettings {
  const settings = { from: from?.trim(), to: listOf(to), maxWaitMs };

  if (!isSmtpUrl(smtpUrl)) {
    throw new TypeError(
      "The SMTP URL must look like smtps://user:password@host or smtp://user:password@host:587. In the password, write / as %2F, ? as %3F and # as %23.",
    );
  }

  if (!settings.from || settings.to.length === 0) {
    throw new TypeError("Email needs a sender and at least one recipient.");
  }

  const malformed = [settings.from, ...settings.to].find((mailbox) => !isMailbox(mailbox));

  if (malformed !== undefined) {
    throw new TypeError(`${JSON.stringify(malformed)} is not an email address.`);
  }

  return { ...settings, server: new URL(smtpUrl) };
}
