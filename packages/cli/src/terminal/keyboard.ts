import { on } from "node:events";
import { emitKeypressEvents } from "node:readline";
import { visible } from "./safe-text.js";
import type { Screen } from "./screen.js";

const END_KEYS = ["\u0003", "\u0004"];
const ENTER_KEYS = ["\r", "\n"];
const ERASE_KEYS = ["\u007f", "\b"];

/** The terminal's keys, one at a time. Keys that are typed ahead wait their turn. */
export class Keyboard {
  readonly #ended = new AbortController();
  readonly #presses: AsyncIterator<unknown[]>;

  constructor(private readonly screen: Screen) {
    emitKeypressEvents(process.stdin);
    process.stdin.setRawMode(true).once("end", () => this.#ended.abort());
    this.#presses = on(process.stdin, "keypress", { signal: this.#ended.signal });
  }

  /** Undefined after Ctrl-C or Ctrl-D. Once `patienceMs` has run out, it stays undefined. */
  async key(patienceMs?: number): Promise<string | undefined> {
    const timer = patienceMs && setTimeout(() => this.#ended.abort(), patienceMs);
    const press = await this.#presses.next().catch(() => undefined);

    clearTimeout(timer);

    // An arrow or a function key has no character.
    const character = press?.value && String(press.value[0] ?? "");

    return END_KEYS.includes(character) ? undefined : character;
  }

  /** Echoes what is typed, up to Enter. Undefined after Ctrl-C or Ctrl-D. */
  async line(prompt: string): Promise<string | undefined> {
    const { stream } = this.screen;
    const typed: string[] = [];

    stream.write(prompt);

    let key = await this.key();

    for (; key !== undefined && !ENTER_KEYS.includes(key); key = await this.key()) {
      if (ERASE_KEYS.includes(key)) {
        stream.write(typed.pop() ? "\b \b" : "");
      } else if (key !== "" && visible(key) === key) {
        typed.push(key);
        stream.write(key);
      }
    }

    stream.write("\n");

    return key && typed.join("").trim();
  }

  close(): void {
    this.#ended.abort();
    process.stdin.setRawMode(false).pause();
  }
}
