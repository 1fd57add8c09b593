import { createHash } from "node:crypto";
import { type Random, seededRandom } from "@watch/testing/random";

/** Repeatable chance: one seed always gives the same throws. */
export class Dice {
  readonly #random: Random;

  constructor(seed: string) {
    this.#random = seededRandom(createHash("sha256").update(seed).digest().readInt32BE());
  }

  /** Both ends are included. */
  between(min: number, max: number): number {
    return min + Math.floor(this.#random() * (max - min + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  hex(length: number): string {
    return Array.from({ length }, () => this.between(0, 15).toString(16)).join("");
  }
}
