import { createHash } from "node:crypto";
import { unsafeUniformIntDistribution, xoroshiro128plus } from "pure-rand";

/** Repeatable chance: one seed always gives the same throws. */
export class Dice {
  readonly #generator;

  constructor(seed: string) {
    this.#generator = xoroshiro128plus(createHash("sha256").update(seed).digest().readInt32BE());
  }

  /** Both ends are included. */
  between(min: number, max: number): number {
    return unsafeUniformIntDistribution(min, max, this.#generator);
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  hex(length: number): string {
    return Array.from({ length }, () => this.between(0, 15).toString(16)).join("");
  }
}
