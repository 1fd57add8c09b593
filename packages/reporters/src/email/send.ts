import type { SendMailOptions } from "nodemailer";
import { chartPng } from "../chart/chart-png.js";
import { deliver } from "../delivery/deliver.js";
import { withRetry } from "../delivery/retry.js";
import { layOut } from "../layout/lay-out.js";
import type { Piece } from "../layout/piece.js";
import { escapeHtml, toHtml } from "../markdown/html.js";
import { toPlainText } from "../markdown/span.js";
import type { Delivery, Message, SendOptions } from "../reporter.js";
import type { EmailSettings } from "./email.js";
import { sendMail } from "./smtp.js";

const CHART_ID = "chart@watch";

/** Asks that no holiday reply be sent back. */
const HEADERS = { "Auto-Submitted": "auto-generated", "X-Auto-Response-Suppress": "All" };

/** One mail for each recipient, so that each is retried alone and a refusal names its address. */
export async function send(
  { server, from, to, maxWaitMs }: EmailSettings,
  message: Message,
  options: SendOptions = {},
): Promise<Delivery> {
  const { signal, replyTo } = options;
  const { pieces, notes } = layOut(message, []);
  const chart = await chartPng(message.chart);

  const content: SendMailOptions = {
    from,
    subject: subjectOf(pieces),
    text: pieces.map(sectionText).join("\n\n"),
    html: bodyHtml(pieces, chart.png !== undefined),
    attachments: chart.png && [
      { filename: "chart.png", cid: CHART_ID, content: Buffer.from(chart.png) },
    ],
    priority: message.urgent ? "high" : "normal",
    headers: HEADERS,
  };

  function sendPiece(mail: SendMailOptions, recipient: string): Promise<string> {
    const parent = replyTo?.[recipient];
    const addressed = { ...mail, to: recipient, inReplyTo: parent, references: parent, signal };

    return withRetry(() => sendMail(server, addressed), { maxWaitMs, signal });
  }

  return deliver(
    { recipients: to, pieces: [content], notes: [...notes, ...chart.notes], sendPiece },
    options,
  );
}

/** A title is one printable line already. A reader would decode `=?…?=` in it into other text. */
function subjectOf([first]: readonly Piece[]): string {
  return (first?.title ?? "Report").replaceAll("=?", "= ?");
}

function sectionText({ exhibitTitle, body }: Piece): string {
  return [exhibitTitle, toPlainText(body)].filter(Boolean).join("\n\n");
}

/** The exhibit stands in a frame, which markdown cannot draw. */
function sectionHtml({ exhibitTitle, body }: Piece): string {
  const html = toHtml(body).replaceAll("\n", "<br>");

  return exhibitTitle
    ? `<fieldset><legend><b>${escapeHtml(exhibitTitle)}</b></legend>${html}</fieldset>`
    : `<div style="white-space:pre-wrap">${html}</div>`;
}

function bodyHtml(pieces: readonly Piece[], hasChart: boolean): string {
  const chart = `<p><img src="cid:${CHART_ID}" alt="Chart" width="480" style="max-width:100%"></p>`;

  return `<div style="font-family:sans-serif">${pieces.map(sectionHtml).join("<br>")}${hasChart ? chart : ""}</div>`;
}
