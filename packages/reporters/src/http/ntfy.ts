import { deliver } from "../delivery/deliver.js";
import { type WaitOptions, withRetry } from "../delivery/retry.js";
import type { SendError } from "../delivery/send-error.js";
import { headlineOf, type Piece } from "../layout/piece.js";
import type { Limit } from "../layout/split.js";
import { toPlainText } from "../markdown/span.js";
import type { Reporter } from "../reporter.js";
import { createEndpoint, parseUrl } from "./endpoint.js";

const DEFAULT_PRIORITY = 3;
const HIGH_PRIORITY = 4;

/** From 4,096 bytes a message becomes an attachment, and a JSON body may have 8 KB. */
const LIMITS: Limit[] = [
  { max: 4000, sizeOf: (span) => Buffer.byteLength(toPlainText([span])) },
  { max: 7800, sizeOf: (span) => Buffer.byteLength(JSON.stringify(toPlainText([span]))) },
];

export interface NtfyOptions extends WaitOptions {
  /** The topic's address, such as `https://ntfy.sh/my-topic`. */
  url: string;
  token?: string;
}

/** Publishes plain text as JSON, so that no part of a report travels in a header. */
export function createNtfyReporter({ url, token, maxWaitMs }: NtfyOptions): Reporter {
  const address = parseUrl(url, "The ntfy URL");
  const [, root, topic] = /^(.*\/)([\w-]{1,64})\/?$/.exec(address.pathname) ?? [];

  if (!root || !topic) {
    throw new TypeError("The ntfy URL must end in a topic, as in https://ntfy.sh/my-topic.");
  }

  const endpointAt = (pathname: string) =>
    createEndpoint("ntfy", Object.assign(new URL(address), { pathname }), {
      headers: token ? { authorization: `Bearer ${token.trim()}` } : {},
      secrets: [topic, token?.trim() ?? ""],
    });
  const endpoint = endpointAt(root);

  return {
    name: "ntfy",

    async send(message, options = {}) {
      const { signal } = options;
      const { layOut } = await import("../layout/lay-out.js");

      const publish = (piece: Piece) =>
        endpoint.post(
          {
            topic,
            title: headlineOf(piece) || undefined,
            message: toPlainText(piece.body) || "(no text)",
            priority: message.urgent ? HIGH_PRIORITY : DEFAULT_PRIORITY,
          },
          signal,
        );

      return deliver(
        {
          ...layOut(message, LIMITS),
          recipients: [endpoint.host],
          sendPiece: (piece) => withRetry(() => publish(piece), { maxWaitMs, signal }),
        },
        options,
      );
    },

    // The topic's own `auth` route asks for read access, which a publisher need not have.
    check: () =>
      endpointAt(`${root}v1/account`)
        .get()
        .then(
          () => [],
          (error: SendError) => [`${error.message}. Check the ntfy URL and token.`],
        ),
  };
}
