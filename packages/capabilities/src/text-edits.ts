import { z } from "zod";
import { CapabilityError } from "./capability-error.js";
import { MASKED, type Mask } from "./secrets/mask.js";

const MAX_EDITS = 100;

export const textEditsSchema = z
  .array(
    z.strictObject({ find: z.string().min(1), replace: z.string(), all: z.boolean().optional() }),
  )
  .min(1)
  .max(MAX_EDITS);

export type TextEdit = z.output<typeof textEditsSchema>[number];

export interface EditedText {
  text: string;
  /** The same edits made to the masked original: safe to show. */
  masked: string;
}

/** Written back, the mask would replace a real secret. */
export function refuseMaskedContent(path: string, content: string): void {
  if (content.includes(MASKED)) {
    throw new CapabilityError(
      "denied",
      `the change to ${path} holds ${MASKED}, which stands for a hidden secret and would overwrite it. Use find and replace on text that leaves the secret out.`,
    );
  }
}

/**
 * Applies edits in order. Each `find` is plain text that must occur once, unless `all` is set.
 * It is looked for in the masked text, so that edits cannot be used to guess a secret.
 */
export function applyTextEdits(
  path: string,
  original: string,
  edits: readonly TextEdit[],
  mask: Mask,
): EditedText {
  const usesCrlf = original.includes("\r\n") && !/(?<!\r)\n/.test(original);
  const inFileStyle = (text: string): string => (usesCrlf ? text.replace(/\r?\n/g, "\r\n") : text);
  let edited: EditedText = { text: original, masked: mask.apply(original) };

  for (const [index, edit] of edits.entries()) {
    refuseMaskedContent(path, `${edit.find}\n${edit.replace}`);

    const label = edits.length > 1 ? `edit ${index + 1} of ${path}` : path;
    const find = inFileStyle(edit.find);
    const replace = inFileStyle(edit.replace);
    const pieces = splitAroundSecrets(edited);
    const count = pieces.reduce((sum, { plain }) => sum + plain.split(find).length - 1, 0);

    checkCount(label, count, edit);

    const replaced = pieces.map((piece) => ({
      ...piece,
      plain: piece.plain.split(find).join(replace),
    }));

    edited = {
      text: replaced.map(({ plain, hidden }) => plain + hidden.text).join(""),
      masked: replaced.map(({ plain, hidden }) => plain + hidden.masked).join(""),
    };
  }

  return edited;
}

function checkCount(label: string, count: number, { all }: TextEdit): void {
  if (count === 0) {
    throw new CapabilityError(
      "bad_argument",
      `${label}: the text to find is not there. Read the file and copy it exactly, with its indentation. It is plain text, not a pattern.`,
    );
  }

  if (count > 1 && !all) {
    throw new CapabilityError(
      "bad_argument",
      `${label}: the text to find occurs ${count} times. Add neighbouring lines to make it unique, or set all=true.`,
    );
  }
}

/** Text that may be edited, and the stretch after it that may not. */
interface Piece {
  plain: string;
  hidden: EditedText;
}

/** Masking keeps line breaks, so lines pair up. A line is closed from its first mask to its last. */
function splitAroundSecrets({ text, masked }: EditedText): Piece[] {
  const lines = text.split(/(?<=\n)/);
  const pieces: Piece[] = [];
  let plain = "";

  for (const [index, maskedLine] of masked.split(/(?<=\n)/).entries()) {
    const line = lines[index] ?? "";

    if (line === maskedLine) {
      plain += line;
      continue;
    }

    const start = maskedLine.indexOf(MASKED);
    const end = maskedLine.lastIndexOf(MASKED) + MASKED.length;
    const after = maskedLine.slice(end);

    pieces.push({
      plain: plain + line.slice(0, start),
      hidden: {
        text: line.slice(start, line.length - after.length),
        masked: maskedLine.slice(start, end),
      },
    });
    plain = after;
  }

  return [...pieces, { plain, hidden: { text: "", masked: "" } }];
}
