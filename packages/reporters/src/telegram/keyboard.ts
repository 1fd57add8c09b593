import type { InlineKeyboardMarkup } from "grammy/types";
import type { Button } from "../reporter.js";
import { isBlank, shortLine } from "../text.js";

const MAX_DATA_BYTES = 64;
const MAX_LABEL_CHARS = 64;
const MAX_BUTTONS = 100;

/** Leaves out, with a note, each button that must not or cannot be offered. */
export function keyboardFor(
  rows: readonly Button[][],
  showsWholeExhibit: boolean,
  addNote: (note: string) => void,
): InlineKeyboardMarkup | undefined {
  let offered = 0;

  function obstacleTo({ label, data, needsExhibit }: Button): string | undefined {
    if (needsExhibit && !showsWholeExhibit) {
      return "its message does not show exactly and in full what it refers to";
    }

    if (isBlank(label) || data === "" || Buffer.byteLength(data) > MAX_DATA_BYTES) {
      return `a button needs a label and 1 to ${MAX_DATA_BYTES} bytes of data`;
    }

    return offered >= MAX_BUTTONS ? `a message has at most ${MAX_BUTTONS} buttons` : undefined;
  }

  function offer(button: Button) {
    const text = shortLine(button.label, MAX_LABEL_CHARS);
    const obstacle = obstacleTo(button);

    if (obstacle) {
      addNote(`Note: the "${text}" button was left out, because ${obstacle}.`);

      return [];
    }

    offered += 1;

    return [{ text, callback_data: button.data }];
  }

  const keyboard = rows.map((row) => row.flatMap(offer)).filter((row) => row.length > 0);

  return keyboard.length > 0 ? { inline_keyboard: keyboard } : undefined;
}
