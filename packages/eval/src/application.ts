import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Dice } from "./dice.js";
import type { Files, LogEntry, Stack } from "./stacks/stack.js";

export const MINUTE_MS = 60_000;

/** Every scenario ends on this Wednesday afternoon, and counts its minutes back from it. */
export const END = Date.parse("2027-03-03T15:00:00Z");

const PAGES = ["/", "/cart", "/orders", "/products", "/search"];

const CHORES = [
  ["Update the opening hours", "hours"],
  ["Reword the returns page", "returns"],
  ["Fix a typo in the FAQ", "faq"],
  ["Add the new office address", "contact"],
  ["Refresh the about page", "about"],
  ["List the delivery partners", "delivery"],
] as const;

export interface Commit {
  /** Short. */
  hash: string;
  subject: string;
}

function takeUntil<Item extends { at: number }>(items: Item[], time: number): Item[] {
  const firstKept = items
    .sort((left, right) => left.at - right.at)
    .findIndex(({ at }) => at > time);

  return items.splice(0, firstKept < 0 ? items.length : firstKept);
}

/**
 * A generated application on disk. It is healthy until a scenario plants something in it. Nothing
 * that is planted shows before `advanceTo` reaches its time.
 */
export class Application {
  /** The values in its `.env`. */
  readonly secrets: string[];
  readonly commits: Commit[] = [];
  homePage = "<h1>Shop</h1><p>Welcome. Orders placed today ship tomorrow.</p>";

  readonly #entries: LogEntry[] = [];
  readonly #changes: { at: number; apply(): void }[] = [];
  #chores = 0;

  constructor(
    readonly dir: string,
    readonly stack: Stack,
    readonly dice: Dice,
    /** Where its home page is served. */
    readonly url: string,
  ) {
    const [password, secret] = [dice.hex(20), dice.hex(40)];

    this.secrets = [password, secret];

    this.#write({ ".env": `DB_PASSWORD=${password}\nAPP_SECRET=${secret}\n` });
    this.#git(["init", "--initial-branch=main"]);
    this.commit("Open the shop", 30 * 24 * 60, { ...stack.files, ".gitignore": ".env\nlogs/\n" });
    this.chore(9 * 24 * 60);

    for (const [name, output] of Object.entries(stack.commands)) {
      this.setOutput(name, output);
    }
  }

  ago(minutes: number): number {
    return END - Math.round(minutes * MINUTE_MS);
  }

  at(minutesAgo: number, apply: () => void): void {
    this.#changes.push({ at: this.ago(minutesAgo), apply });
  }

  /** The file that a status command prints. It lies outside the application. */
  outputPathOf(command: string): string {
    return join(this.dir, "..", `${command}.txt`);
  }

  setOutput(command: string, output: string): void {
    writeFileSync(this.outputPathOf(command), output);
  }

  /** Commits and deploys at one time, and gives the short hash. Call it in the order of time. */
  commit(subject: string, minutesAgo: number, files: Files): string {
    this.#write(files);
    this.#git(["add", "--all"]);
    this.#git(["commit", "--message", subject], this.ago(minutesAgo));

    const hash = this.#git(["rev-parse", "--short=7", "HEAD"]);

    this.commits.push({ hash, subject });
    this.at(minutesAgo, () => this.#git(["reset", "--hard", hash]));

    return hash;
  }

  /** A commit that changes no code. */
  chore(minutesAgo: number): string {
    const [subject, page] = CHORES[this.#chores++ % CHORES.length] ?? CHORES[0];
    const text = `<h1>${page}</h1>\n<p>Edition ${this.#chores}</p>\n`;

    return this.commit(subject, minutesAgo, { [`public/${page}.html`]: text });
  }

  log(minutesAgo: number, level: LogEntry["level"], message: string, trace?: string[]): void {
    this.#entries.push({ at: this.ago(minutesAgo), level, message, trace });
  }

  /** Even, ordinary traffic over the last `minutes`, with the odd harmless warning. */
  traffic(count: number, minutes: number): void {
    const { dice } = this;

    for (let index = 0; index < count; index++) {
      const minutesAgo = minutes * (1 - index / count);

      if (index % 150 === 75) {
        this.log(minutesAgo, "warning", `Coupon ${dice.between(100, 999)} was mistyped by a user`);
      } else if (index % 10 === 0) {
        this.log(minutesAgo, "info", `Order ${10_000 + index} was placed`);
      } else {
        this.log(minutesAgo, "info", `GET ${dice.pick(PAGES)} 200 in ${dice.between(8, 140)} ms`);
      }
    }
  }

  /** As logrotate does with `delaycompress`. */
  rotateLog(minutesAgo: number): void {
    const path = join(this.dir, this.stack.logPath);

    this.at(minutesAgo, () => {
      this.#writeLog(this.ago(minutesAgo));

      if (existsSync(`${path}.1`)) {
        writeFileSync(`${path}.2.gz`, gzipSync(readFileSync(`${path}.1`)));
        utimesSync(`${path}.2.gz`, new Date(), statSync(`${path}.1`).mtime);
        rmSync(`${path}.1`);
      }

      renameSync(path, `${path}.1`);
    });
  }

  /** Makes all happen that was planted up to this time. */
  advanceTo(time: number): void {
    for (const change of takeUntil(this.#changes, time)) {
      change.apply();
    }

    this.#writeLog(time);
  }

  #writeLog(until: number): void {
    const path = join(this.dir, this.stack.logPath);
    const lines = takeUntil(this.#entries, until).map((one) => `${this.stack.formatEntry(one)}\n`);

    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, lines.join(""));
    utimesSync(path, new Date(until), new Date(until));
  }

  #write(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      const target = join(this.dir, path);

      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, content);
    }
  }

  #git(args: string[], at = END): string {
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
