import { createInterface } from "node:readline";
import type { Outcome } from "@watch/runtime";
import { CommandError } from "../failure.js";
import { Keyboard } from "./keyboard.js";
import type { Screen } from "./screen.js";

const CHOICES = ["useful", "neutral", "harmful", "skip", "quit"] as const;
const LAST_NOTE_PATIENCE_MS = 2000;

export interface Answer {
  /** `amend` puts a note on the rating before. */
  choice: Outcome | "skip" | "quit" | "amend";
  note?: string;
}

export interface RatingInput {
  next(): Promise<Answer>;
  /** A last chance to put a note on the last rating. */
  lastNote(): Promise<string | undefined>;
  close(): void;
}

function choiceFor(word: string): Answer["choice"] | undefined {
  return CHOICES.find((choice) => word !== "" && choice.startsWith(word.toLowerCase()));
}

/** A key rates at once, and a space then opens a note: `u price war` reads as it does in a pipe. */
export function keypresses(screen: Screen): RatingInput {
  const keyboard = new Keyboard(screen);
  const readNote = (): Promise<string | undefined> => keyboard.line("  note on the last rating: ");

  async function next(): Promise<Answer> {
    const key = (await keyboard.key()) ?? "q";

    if (key === " ") {
      const note = await readNote();

      return { choice: note === undefined ? "quit" : "amend", note };
    }

    const choice = choiceFor(key);

    return choice ? { choice } : next();
  }

  return {
    next,
    lastNote: async () =>
      (await keyboard.key(LAST_NOTE_PATIENCE_MS)) === " " ? readNote() : undefined,
    close: () => keyboard.close(),
  };
}

/** One line for each run, such as `u price war`. */
export function pipedLines(): RatingInput {
  const input = createInterface({ input: process.stdin });
  const lines = input[Symbol.asyncIterator]();

  async function next(): Promise<Answer> {
    const { value: line = "quit" } = await lines.next();
    const [word, ...note] = line.trim().split(/\s+/);
    const choice = choiceFor(word || "skip");

    if (!choice) {
      throw new CommandError("usage", `"${word}" is not one of ${CHOICES.join(", ")}.`);
    }

    return { choice, note: note.join(" ") };
  }

  return { next, lastNote: async () => undefined, close: () => input.close() };
}
