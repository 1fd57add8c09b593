import { deliver } from "../delivery/deliver.js";
import { type WaitOptions, withRetry } from "../delivery/retry.js";
import type { Reporter } from "../reporter.js";
import { reveal } from "../reveal.js";
import { capInput, truncationMarker, truncationNote } from "../text.js";
import { createEndpoint, parseUrl } from "./endpoint.js";

export interface WebhookOptions extends WaitOptions {
  url: string;
  headers?: Record<string, string>;
}

/** Posts `{ title, markdown, exhibit, urgent, data, incident }` as one JSON document. */
export function createWebhookReporter({ url, headers, maxWaitMs }: WebhookOptions): Reporter {
  const endpoint = createEndpoint("The webhook", parseUrl(url, "The webhook's URL"), { headers });

  return {
    name: "webhook",

    send({ title, markdown, exhibit, urgent = false, data, incident }, options = {}) {
      const { signal } = options;
      const { text, cutBytes } = capInput(markdown);

      const document = {
        title,
        markdown: cutBytes > 0 ? `${text}\n${truncationMarker(cutBytes)}` : text,
        exhibit: exhibit && { title: exhibit.title, text: reveal(exhibit.text) },
        urgent,
        data,
        incident,
      };

      return deliver(
        {
          recipients: [endpoint.host],
          pieces: [document],
          notes: cutBytes > 0 ? [truncationNote(cutBytes, "64 KB")] : [],
          sendPiece: (body) => withRetry(() => endpoint.post(body, signal), { maxWaitMs, signal }),
        },
        options,
      );
    },
  };
}
