import type { Candidate } from "./candidates.js";

/** What is left of one daily budget, as agents claim it from the best down. */
export class Purse {
  /** The first agent for which money is reserved or held. */
  heldFor: string | undefined;

  /** The budgets of the runs that are admitted now. */
  #reservedNano = 0;
  /** The expected cost of those runs. */
  #startedNano = 0;
  /** The expected cost of later runs. */
  #heldNano = 0;
  /** A later run can only start with its whole budget free. They take turns with this margin. */
  #marginNano = 0;

  constructor(private readonly leftNano: number) {}

  /** Whether a run's budget would fit if no other agent wanted anything. */
  covers({ reserveNano }: Candidate): boolean {
    return reserveNano <= this.leftNano;
  }

  /** Whether the better agents' later runs are safe even if this one spends its whole budget. */
  canSpare({ reserveNano }: Candidate): boolean {
    return reserveNano <= this.leftNano - this.#reservedNano - this.#heldNano - this.#marginNano;
  }

  /**
   * How many later runs the unclaimed money pays for. The fraction is claimed too: as change, it
   * would go to worse agents before the day shows whether it makes a whole run.
   */
  affordableRuns({ costNano, reserveNano }: Candidate): number {
    const unclaimedNano = this.leftNano - this.#startedNano - this.#heldNano;

    if (reserveNano > this.leftNano || costNano > unclaimedNano) {
      return 0;
    }

    return costNano === 0 ? Infinity : unclaimedNano / costNano;
  }

  reserve({ agent, costNano, reserveNano }: Candidate): void {
    this.heldFor ??= agent.name;
    this.#reservedNano += reserveNano;
    this.#startedNano += costNano;
  }

  hold({ agent, costNano, reserveNano }: Candidate, runs: number): void {
    this.heldFor ??= agent.name;
    this.#heldNano += Math.round(runs * costNano);
    this.#marginNano = Math.max(this.#marginNano, reserveNano - costNano);
  }
}
