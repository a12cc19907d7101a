import { sha256 } from "../../src/core/documents/signature.ts";

/** Seeded chance. Each use has a stream of its own, so that no draw depends on which process came first. */
export class Dice {
  #rolls = 0;

  constructor(private readonly seed: number, private readonly stream: string) {}

  /** A whole number from 0 up to but not including `bound`. */
  below(bound: number): number {
    return parseInt(sha256(`${this.seed} ${this.stream} ${this.#rolls++}`).slice(0, 12), 16) % bound;
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }
}
