import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";
import { isBlank } from "../text.js";
import { type Span, type Style, textOf } from "./span.js";

const MAX_HREF_CHARS = 1000;

export function inlineSpans(tokens: readonly Token[], style: Style): Span[] {
  return tokens.flatMap((token) => spansOf(token as MarkedToken, style));
}

function spansOf(token: MarkedToken, style: Style): Span[] {
  switch (token.type) {
    case "strong":
      return inlineSpans(token.tokens, { ...style, bold: true });
    case "em":
      return inlineSpans(token.tokens, { ...style, italic: true });
    case "del":
      // In a report, one tilde means "about" or a home folder.
      return token.raw.startsWith("~~")
        ? inlineSpans(token.tokens, { ...style, strike: true })
        : [{ ...style, text: "~" }, ...inlineSpans(token.tokens, style), { ...style, text: "~" }];
    case "codespan":
      return [{ ...style, code: "inline", text: token.text }];
    case "link":
    case "image":
      return linkSpans(token, style);
    case "checkbox":
      return [{ ...style, text: token.checked ? "☑ " : "☐ " }];
    case "br":
      return [{ ...style, text: "\n" }];
    case "escape":
      return [{ ...style, text: token.text }];
    case "text":
      return [{ ...style, text: decodeHTMLStrict(token.raw) }];
    default:
      return [{ ...style, text: token.raw }];
  }
}

/** An address that cannot be a link is shown after its label, so that it is not lost. */
function linkSpans(token: Tokens.Link | Tokens.Image, style: Style): Span[] {
  const href = style.href ? undefined : webAddress(token.href);
  const linked = href ? { ...style, href } : style;

  if (!/^!?\[/.test(token.raw)) {
    return [{ ...linked, text: href ? token.text : token.raw }];
  }

  const label = inlineSpans(token.tokens, linked);
  const isLabelled = !isBlank(textOf(label));
  const asides = [isLabelled && !href && token.href, token.title].filter(Boolean);

  return [
    ...(isLabelled ? label : [{ ...linked, text: token.href }]),
    ...asides.map((aside) => ({ ...style, text: ` (${aside})` })),
  ];
}

/** Other schemes can mention a user or run code, and Telegram drops a link to a dotless host. */
function webAddress(address: string): string | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    return undefined;
  }

  const { href, hostname } = new URL(address);
  const escapedChars = href.replaceAll("&", "&amp;").length;

  return hostname.includes(".") && escapedChars <= MAX_HREF_CHARS ? href : undefined;
}
