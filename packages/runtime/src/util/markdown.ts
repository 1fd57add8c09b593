import { oneLine, shorten } from "./text.js";

/** One line that markdown shows as it is. An underscore inside a word needs no escape. */
export function inlineText(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|~&]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&");
}

/** A code block that its content cannot close. */
export function codeBlock(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);

  return `${fence}\n${text}\n${fence}`;
}

export function quote(markdown: string): string {
  return markdown.replace(/^/gm, "> ");
}

export function bulletList(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

/** Cuts at the end of a line, or else outside any word or link, and says how much is missing. */
export function cutMarkdown(markdown: string, maxChars: number): string {
  if (markdown.length <= maxChars) {
    return markdown;
  }

  const head = markdown.slice(0, maxChars);
  const lineEnd = head.lastIndexOf("\n");
  const words = head.slice(0, Math.max(0, head.lastIndexOf(" "))) || shorten(head, maxChars - 1);
  const isInLink = words.lastIndexOf("[") > words.lastIndexOf(")");

  const kept =
    lineEnd > maxChars / 2
      ? head.slice(0, lineEnd)
      : words.slice(0, isInLink ? words.lastIndexOf("[") || undefined : undefined);

  const fences = kept.match(/^(`{3,}|~{3,})/gm) ?? [];
  const closing = fences.length % 2 === 1 ? `\n${fences.at(-1)}` : "";

  return `${kept.trimEnd()}${closing}\n\n(Cut short: ${markdown.length - kept.length} more characters are not shown.)`;
}
