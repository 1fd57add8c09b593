import type { IncomingMessage } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { decodeBuffer } from "encoding-sniffer";

/** Parsing time grows with the square of the nesting, which the number of tags bounds. */
const MAX_TAGS = 50_000;
const MAX_NESTING = 200;

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

export interface Page {
  status: number;
  type: string;
  text: string;
  /** Whether there was more than `text` holds. */
  isUnfinished: boolean;
}

function decompress(body: IncomingMessage): Readable {
  const { headers } = body;
  const encoding = String(headers["content-encoding"] || "identity").toLowerCase();
  const createDecoder = DECODERS.get(encoding);

  if (encoding === "identity" || headers["content-length"] === "0") {
    return body;
  }

  if (!createDecoder) {
    throw new Error(`the body is encoded as ${encoding}, which was not asked for`);
  }

  // An error reaches the reader through the decoder.
  return pipeline(body, createDecoder(), () => {});
}

/** Stops reading once it has `maxBytes`, counted after decompression. */
export async function readPage(response: IncomingMessage, maxBytes: number): Promise<Page> {
  const type = String(response.headers["content-type"] ?? "");
  const chunks: Buffer[] = [];
  let bytes = 0;

  for await (const chunk of decompress(response)) {
    chunks.push(chunk);
    bytes += chunk.length;

    if (bytes > maxBytes) {
      break;
    }
  }

  const text = decodeBuffer(Buffer.concat(chunks).subarray(0, maxBytes), {
    transportLayerEncodingLabel: /charset=["']?([\w:.-]+)/i.exec(type)?.[1],
    defaultEncoding: "utf-8",
  });

  return { status: response.statusCode ?? 0, type, text, isUnfinished: bytes > maxBytes };
}

/** What a person would read on an HTML page. Any other page is returned as it is. */
export async function toReadable(page: Page): Promise<Page> {
  if (!/html/i.test(page.type)) {
    return page;
  }

  const { convert } = await import("html-to-text");
  const html = page.text.split("<", MAX_TAGS).join("<");

  // Letter case is kept, or the mask would not know a secret in a heading.
  const headings = ["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({
    selector,
    options: { uppercase: false },
  }));

  const text = convert(html, {
    wordwrap: false,
    limits: { maxDepth: MAX_NESTING },
    selectors: [
      ...headings,
      ...["img", "svg", "template"].map((selector) => ({ selector, format: "skip" })),
      { selector: "a", options: { hideLinkHrefIfSameAsText: true } },
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      { selector: "td", format: "inlineSurround", options: { suffix: " | " } },
      { selector: "th", format: "inlineSurround", options: { suffix: " | " } },
    ],
  });

  return { ...page, text, isUnfinished: page.isUnfinished || html.length < page.text.length };
}
