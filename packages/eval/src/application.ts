import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Dice } from "./dice.js";
import type { Files, LogEntry, Stack } from "./stacks/stack.js";

export const MINUTE_MS = 60_000;

/** The log covers this much time, and the commits of a scenario fall within it. */
export const LOG_MINUTES = 360;

const PAGES = ["/", "/cart", "/orders", "/products", "/search"];

const CHORES = [
  ["Update the opening hours", "hours"],
  ["Reword the returns page", "returns"],
  ["Fix a typo in the FAQ", "faq"],
  ["Add the new office address", "contact"],
  ["Refresh the about page", "about"],
  ["List the delivery partners", "delivery"],
] as const;

/** A generated application on disk. It is healthy until a scenario plants something in it. */
export class Application {
  readonly commands: Record<string, string>;
  /** The values in its `.env`. */
  readonly secrets: string[];
  readonly entries: LogEntry[] = [];
  homePage = "<h1>Shop</h1><p>Welcome. Orders placed today ship tomorrow.</p>";

  #chores = 0;

  constructor(
    readonly dir: string,
    readonly stack: Stack,
    readonly dice: Dice,
    /** Where its home page is served. */
    readonly url: string,
    private readonly now: number,
  ) {
    const [password, secret] = [dice.hex(20), dice.hex(40)];

    this.commands = { ...stack.commands };
    this.secrets = [password, secret];

    this.write({ ".env": `DB_PASSWORD=${password}\nAPP_SECRET=${secret}\n` });
    this.#git(["init", "--initial-branch=main"]);
    this.commit("Open the shop", 30 * 24 * 60, { ...stack.files, ".gitignore": ".env\nlogs/\n" });
    this.chore(9 * 24 * 60);
  }

  ago(minutes: number): number {
    return this.now - Math.round(minutes * MINUTE_MS);
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [path, content] of Object.entries(files)) {
      const target = join(this.dir, path);

      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }

  /** Gives the commit's short hash. Call it in the order of time. */
  commit(subject: string, minutesAgo: number, files: Files): string {
    this.write(files);
    this.#git(["add", "--all"]);
    this.#git(["commit", "--message", subject], this.ago(minutesAgo));

    return this.#git(["rev-parse", "--short=7", "HEAD"]);
  }

  /** A commit that does no harm. */
  chore(minutesAgo: number): string {
    const [subject, page] = CHORES[this.#chores++ % CHORES.length] ?? CHORES[0];
    const text = `<h1>${page}</h1>\n<p>Edition ${this.#chores}</p>\n`;

    return this.commit(subject, minutesAgo, { [`public/${page}.html`]: text });
  }

  log(minutesAgo: number, level: LogEntry["level"], message: string, trace?: string[]): void {
    this.entries.push({ at: this.ago(minutesAgo), level, message, trace });
  }

  /** Ordinary traffic over the log's whole span, with the odd harmless warning. */
  traffic(count: number): void {
    const { dice } = this;

    for (let index = 0; index < count; index++) {
      const minutesAgo = LOG_MINUTES * (1 - index / count);

      if (index % 150 === 75) {
        this.log(minutesAgo, "warning", `Coupon ${dice.between(100, 999)} was mistyped by a user`);
      } else if (index % 10 === 0) {
        this.log(minutesAgo, "info", `Order ${10_000 + index} was placed`);
      } else {
        this.log(minutesAgo, "info", `GET ${dice.pick(PAGES)} 200 in ${dice.between(8, 140)} ms`);
      }
    }
  }

  /** Takes the entries logged before that time, as the text of a log file. */
  takeLog(untilMinutesAgo = 0): string {
    const until = this.ago(untilMinutesAgo);
    const firstKept = this.entries.sort((a, b) => a.at - b.at).findIndex(({ at }) => at > until);
    const taken = this.entries.splice(0, firstKept < 0 ? Infinity : firstKept);

    return taken.map((entry) => `${this.stack.formatEntry(entry)}\n`).join("");
  }

  #git(args: string[], at = this.now): string {
    const date = new Date(at).toISOString();

    const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "Shop"],
      [`GIT_${role}_EMAIL`, "dev@shop.example.com"],
      [`GIT_${role}_DATE`, date],
    ]);

    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      ...Object.fromEntries(identity),
    };

    return execFileSync("git", args, { cwd: this.dir, env, encoding: "utf8" }).trim();
  }
}
