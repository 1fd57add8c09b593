import { oneLine } from "../../util/text.js";
import type { FileContent } from "./file-cache.js";
import { mistakeAt } from "./mistake.js";

/** Bytes that did not decode, and the zeros of UTF-16 that has no byte order mark. */
const NOT_TEXT = /[\0\uFFFD]/;

/** The 1-based line of an offset. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Prose as it is hashed: the same after rewrapping, or after an editor changed its spaces. */
export function wordingOf(prose: string): string {
  return oneLine(prose.normalize());
}

/** The text of one of the owner's files, or a `WatchError` that names the cause. */
export function textOf(file: string, content: FileContent | undefined): string {
  if (!content || "failure" in content) {
    throw mistakeAt(file, `this file ${content?.failure ?? "does not exist"}.`);
  }

  const offset = content.text.search(NOT_TEXT);

  if (offset >= 0) {
    const where = `${file}:${lineAt(content.text, offset)}`;

    throw mistakeAt(where, "this is not UTF-8 text. Save the file as UTF-8.");
  }

  return content.text;
}
