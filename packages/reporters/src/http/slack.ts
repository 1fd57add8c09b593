import { deliver } from "../delivery/deliver.js";
import { type WaitOptions, withRetry } from "../delivery/retry.js";
import type { SendError } from "../delivery/send-error.js";
import type { Piece } from "../layout/piece.js";
import { toPlainText } from "../markdown/span.js";
import type { Reporter } from "../reporter.js";
import { createEndpoint, parseUrl } from "./endpoint.js";
import { SLACK_LIMITS, toSlackMessage } from "./slack-blocks.js";

/** Slack allows a webhook one message a second. */
const PACING_MS = 1000;

export interface SlackOptions extends WaitOptions {
  /** The address of an incoming webhook. */
  webhookUrl: string;
}

export function createSlackReporter({ webhookUrl, maxWaitMs }: SlackOptions): Reporter {
  const endpoint = createEndpoint("Slack", parseUrl(webhookUrl, "The Slack webhook URL"));

  return {
    name: "slack",

    async send(message, options = {}) {
      const { signal } = options;
      const { layOut } = await import("../layout/lay-out.js");

      const post = (piece: Piece) =>
        withRetry(() => endpoint.post(toSlackMessage(piece), signal), { maxWaitMs, signal });

      async function sendPiece(piece: Piece, _: string, addNote: (note: string) => void) {
        await post(piece).catch(async (error: SendError) => {
          if (!error.message.includes("invalid_blocks")) {
            throw error;
          }

          await post({ ...piece, body: [{ text: toPlainText(piece.body) }] });
          addNote(`Note: a part was sent as plain text. ${error.message}`);
        });
      }

      return deliver(
        {
          ...layOut(message, SLACK_LIMITS),
          recipients: [endpoint.host],
          pacingMs: PACING_MS,
          sendPiece,
        },
        options,
      );
    },

    // A live webhook refuses an empty message with 400, and a dead one with 403, 404 or 410.
    check: () =>
      endpoint.post({}).then(
        () => [],
        (error: SendError) => (error.answer.status === 400 ? [] : [withRemedy(error)]),
      ),
  };
}

function withRemedy(error: SendError): string {
  const remedy = error.permanent
    ? "Make a new incoming webhook for an open channel, and set its URL."
    : "Check the network and the webhook URL.";

  return `${error.message}. ${remedy}`;
}
