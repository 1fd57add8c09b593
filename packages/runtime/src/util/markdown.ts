import { oneLine } from "./text.js";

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
