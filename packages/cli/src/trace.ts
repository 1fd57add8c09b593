import type { WatchEvent } from "@watch/runtime";
import { sanitize } from "./terminal/sanitize.js";
import type { Screen } from "./terminal/screen.js";
import { describeEvent } from "./views/event.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 80;
const CLEAR_LINE = "\r\u001b[K";

/** A script can call in a loop. `-v` and the audit log have every call. */
const MAX_LINES_PER_SCRIPT = 40;

/** Prints a run's events as they happen. On a terminal a spinner turns below them. */
export class Trace {
  readonly #startedAt = Date.now();
  readonly #spinner: NodeJS.Timeout | undefined;
  #scriptLines = 0;

  constructor(
    private readonly screen: Screen,
    private readonly verbose: boolean,
  ) {
    if (screen.isTerminal) {
      this.#spinner = setInterval(() => this.#spin(), FRAME_MS).unref();
    }
  }

  show(event: WatchEvent): void {
    const isFromScript = event.type === "call" || event.type === "output";

    if (isFromScript) {
      this.#scriptLines += 1;
    } else {
      this.#endScript();
    }

    if (this.verbose || this.#scriptLines <= MAX_LINES_PER_SCRIPT) {
      this.#write(describeEvent(sanitize(event), this.screen, this.verbose));
    }
  }

  end(): void {
    clearInterval(this.#spinner);
    this.#clear();
    this.screen.stream.write("\n");
  }

  #endScript(): void {
    const hidden = this.#scriptLines - MAX_LINES_PER_SCRIPT;

    if (hidden > 0 && !this.verbose) {
      this.#write(this.screen.color.dim(`    … and ${hidden} more, which -v shows`));
    }

    this.#scriptLines = 0;
  }

  #write(text: string): void {
    this.#clear();
    this.screen.write(text);
  }

  #clear(): void {
    if (this.#spinner) {
      this.screen.stream.write(CLEAR_LINE);
    }
  }

  #spin(): void {
    const { color, stream } = this.screen;
    const elapsedMs = Date.now() - this.#startedAt;
    const frame = FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length];

    stream.write(
      `${CLEAR_LINE}  ${color.cyan(frame)} ${color.dim(`${Math.floor(elapsedMs / 1000)}s`)}`,
    );
  }
}
