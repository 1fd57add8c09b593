import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { type Random, seededRandom } from "@watch/testing/random";

export const STEP_MS = 5 * 60_000;
export const STEPS_A_DAY = 288;
export const STEPS = 7 * STEPS_A_DAY;
export const WEEK_START = Date.parse("2027-03-01T00:00:00Z");

const REQUESTS_A_STEP = 20;
const INCIDENT = { steps: 18, errorsAStep: 12 };

/** Each with its chance in a step: about every 5, 10 and 30 minutes. */
const HARMLESS_ERRORS = [
  { chance: 0.9, text: (id: string) => `Client closed connection before response, request ${id}` },
  { chance: 0.5, text: (id: string) => `Webhook signature mismatch for delivery ${id}` },
  { chance: 0.17, text: (id: string) => `Avatar not found: /uploads/${id}.png` },
];

/** `sign` is a word that only this incident's lines hold. */
export const INCIDENTS = [
  { step: 420, sign: "Deadlock", text: (id: string) => `Deadlock found when updating order ${id}` },
  // Its first lines are written just before the log is rotated.
  {
    step: 4 * STEPS_A_DAY,
    sign: "ECONNREFUSED",
    text: (id: string) => `Payment ${id} failed: connect ECONNREFUSED`,
  },
  {
    step: 1700,
    sign: "TypeError",
    text: (id: string) => `TypeError: cart is undefined in checkout ${id}`,
  },
];

/** An application that writes the same week of logs for the same seed. */
export class Application {
  readonly #random: Random;
  readonly #log: string;

  /** The flapping check: the disk hovers around the health probe's threshold of 90%. */
  diskPercent = 89;

  constructor(dir: string, seed: number) {
    this.#random = seededRandom(seed);
    this.#log = join(dir, "logs", "app.log");
    mkdirSync(join(dir, "logs"));
  }

  /** Lives through the five minutes before a step's check. */
  advance(step: number): void {
    const at = new Date(WEEK_START + step * STEP_MS - 1000).toISOString();
    const requests = Array.from(
      { length: REQUESTS_A_STEP },
      () => `INFO GET /orders/${this.#id()} 200`,
    );
    const harmless = HARMLESS_ERRORS.filter(({ chance }) => this.#random() < chance);

    const burning = INCIDENTS.filter(
      (incident) => step >= incident.step && step < incident.step + INCIDENT.steps,
    );
    const errors = [
      ...harmless,
      ...burning.flatMap((incident) => Array(INCIDENT.errorsAStep).fill(incident)),
    ];
    const lines = [...requests, ...errors.map(({ text }) => `ERROR ${text(this.#id())}`)];

    appendFileSync(this.#log, lines.map((line) => `${at} ${line}\n`).join(""));
    this.diskPercent = 89 + 2 * this.#random();

    if (step > 0 && step % STEPS_A_DAY === 0) {
      this.#rotate();
    }
  }

  #id(): string {
    return Math.floor(this.#random() * 2 ** 48)
      .toString(16)
      .padStart(12, "0");
  }

  /** As logrotate does with `delaycompress`. */
  #rotate(): void {
    const previous = `${this.#log}.1`;

    if (existsSync(previous)) {
      writeFileSync(`${this.#log}.2.gz`, gzipSync(readFileSync(previous)));
      rmSync(previous);
    }

    renameSync(this.#log, previous);
    writeFileSync(this.#log, "");
  }
}
