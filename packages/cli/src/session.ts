import { resolve } from "node:path";
import type { Watch } from "@watch/runtime";
import { type Ask, withQuestions } from "./terminal/questions.js";
import { toJson } from "./terminal/safe-text.js";
import { sanitize } from "./terminal/sanitize.js";
import { Screen } from "./terminal/screen.js";
import { Trace } from "./trace.js";

export interface GlobalOptions {
  dir?: string;
  json?: boolean;
  verbose?: boolean;
  model?: string;
  provider?: string;
  baseUrl?: string;
  maxTurns?: string;
  dailyBudget?: string;
  readRoot?: string;
}

/** Lays a value out for people. Its strings have been made safe for a terminal. */
export type View<Value> = (value: Value, screen: Screen) => string;

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Under npm one Ctrl-C arrives twice: from the terminal, and again from npm. */
const NPM_ECHO_MS = 500;

/** What one command works with: the project, the two output streams and the process's signals. */
export class Session {
  readonly stdout = new Screen(process.stdout);
  readonly stderr = new Screen(process.stderr);
  /** The project folder, absolute. */
  readonly dir: string;
  readonly #cleanUps: (() => void)[] = [];
  #watch: Promise<Watch> | undefined;

  constructor(readonly options: GlobalOptions) {
    this.dir = resolve(options.dir ?? ".");
  }

  /** Where words for a person go: stdout, unless it is kept for JSON. */
  get screen(): Screen {
    return this.options.json ? this.stderr : this.stdout;
  }

  /** Who is typing, for the record of a decision. */
  get user(): string {
    const { SUDO_USER, USER, USERNAME } = process.env;

    return SUDO_USER || USER || USERNAME || "the command line";
  }

  get canAsk(): boolean {
    return Boolean(process.stdin.isTTY) && this.screen.isTerminal;
  }

  /** The keys of `watchd.yaml` that flags have set. */
  get settings(): Record<string, string> {
    const { model, provider, baseUrl, maxTurns, dailyBudget, readRoot } = this.options;
    const flags = {
      model,
      provider,
      base_url: baseUrl,
      max_turns: maxTurns,
      daily_budget: dailyBudget,
      read_root: readRoot,
    };

    return Object.fromEntries(
      Object.entries(flags).filter((flag): flag is [string, string] => flag[1] !== undefined),
    );
  }

  /** Opens the project, once. It is closed when the command ends. */
  open({ host, unattended }: { host?: string; unattended?: boolean } = {}): Promise<Watch> {
    this.#watch ??= import("@watch/runtime").then(({ createWatch }) =>
      createWatch({
        dir: this.dir,
        unattended,
        settings: { ...this.settings, ...(host !== undefined && { host }) },
      }),
    );

    return this.#watch;
  }

  /** The command's result. Call it once: under `--json` it is the one value on stdout. */
  print<Value>(value: Value, view: View<Value>): void {
    if (this.options.json) {
      this.stdout.write(toJson(value));
    } else {
      this.say(value, view);
    }
  }

  /** Shows something on the way to the result. */
  say<Value>(value: Value, view: View<Value>): void {
    this.screen.write(view(sanitize(value), this.screen));
  }

  /** Lets `work` put questions. Only for a session that `canAsk`. */
  interview<Result>(work: (ask: Ask) => Promise<Result>): Promise<Result> {
    return withQuestions(this.screen, work);
  }

  /** Makes the command exit 1 when it ends. */
  failIf(hasFailed: boolean): void {
    if (hasFailed) {
      process.exitCode = 1;
    }
  }

  /** From now on, Ctrl-C, SIGTERM and a hang-up call `listener` and no longer end the process. */
  onStopSignal(listener: () => void): void {
    const echoMs = process.env.npm_lifecycle_event ? NPM_ECHO_MS : 0;
    let heardAt = -Infinity;

    function hear(): void {
      if (performance.now() - heardAt >= echoMs) {
        heardAt = performance.now();
        listener();
      }
    }

    for (const name of STOP_SIGNALS) {
      process.on(name, hear);
      this.#cleanUps.push(() => process.off(name, hear));
    }
  }

  /** Aborts at a stop signal. */
  interruption(): AbortSignal {
    const controller = new AbortController();

    this.onStopSignal(() => controller.abort());

    return controller.signal;
  }

  /** Does `work` under a live trace on stderr. A stop signal interrupts it. */
  async traced<Result>(
    work: (watch: Watch, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const watch = await this.open();
    const trace = new Trace(this.stderr, Boolean(this.options.verbose));
    const unsubscribe = watch.on((event) => trace.show(event));

    try {
      return await work(watch, this.interruption());
    } finally {
      unsubscribe();
      trace.end();
    }
  }

  async close(): Promise<void> {
    // A project that did not open has already failed the command.
    const watch = await this.#watch?.catch(() => undefined);

    await watch?.close();

    for (const cleanUp of this.#cleanUps) {
      cleanUp();
    }
  }
}
