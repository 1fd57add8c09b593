import { createInterface } from "node:readline/promises";
import { CommandError } from "../failure.js";
import type { Screen } from "./screen.js";

/** Gives the line that was typed, trimmed. */
export type Ask = (question: string) => Promise<string>;

/** Asks on a terminal. Ctrl-C or Ctrl-D cancels the whole command. */
export async function withQuestions<Result>(
  { stream, color }: Screen,
  work: (ask: Ask) => Promise<Result>,
): Promise<Result> {
  const terminal = createInterface({ input: process.stdin, output: stream });

  // Unlike `question()`, the iterator keeps the lines that are typed or pasted ahead.
  const answers = terminal[Symbol.asyncIterator]();

  async function ask(question: string): Promise<string> {
    terminal.setPrompt(`${color.cyan("?")} ${question} `);
    terminal.prompt(true);

    const { done, value } = await answers.next();

    if (done) {
      stream.write("\n");

      throw new CommandError("refused", "Cancelled. Nothing has changed.");
    }

    return value.trim();
  }

  try {
    return await work(ask);
  } finally {
    terminal.close();
  }
}
