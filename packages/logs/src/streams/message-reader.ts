import { type Entry, EntryJoiner } from "../parse/entry-joiner.js";
import type { LineParser } from "../parse/line-parser.js";
import type { Message } from "./stream.js";

/** Lines are masked in blocks, since a private key spans many. */
const LINES_PER_BLOCK = 1000;
const MAX_MESSAGE_CHARS = 65_536;

/** Joins the messages of one channel into entries. The service's time beats any in the text. */
export class MessageReader {
  readonly #joiner: EntryJoiner;
  #lines: string[] = [];
  #times: number[] = [];
  #lineNumber = 0;

  constructor(
    private readonly parser: LineParser,
    onEntry: (entry: Entry) => void,
    resumes: boolean,
  ) {
    this.#joiner = new EntryJoiner(onEntry, resumes);
  }

  add({ time, text }: Message): void {
    for (const line of text.slice(0, MAX_MESSAGE_CHARS).split("\n")) {
      this.#lines.push(line);
      this.#times.push(time);
    }

    if (this.#lines.length >= LINES_PER_BLOCK) {
      this.#parseBlock();
    }
  }

  finish(): void {
    this.#parseBlock();
    this.#joiner.finish();
  }

  #parseBlock(): void {
    const times = this.#times.values();
    let time: number | undefined;

    const countLine = (): void => {
      this.#lineNumber += 1;
      time = times.next().value;
    };

    this.parser.eachLine(Buffer.from(`${this.#lines.join("\n")}\n`), countLine, (line, _, raw) => {
      this.#joiner.add(line, time, raw, this.#lineNumber);
    });

    this.#lines = [];
    this.#times = [];
  }
}
