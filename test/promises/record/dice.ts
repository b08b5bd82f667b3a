// Seeded choices, so that recording a release twice gives the same files.

export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** Mulberry32: from 0 up to 1. */
  fraction(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  /** One of the items, or else undefined, which leaves a field out. */
  maybe<T>(probability: number, items: readonly T[]): T | undefined {
    return this.chance(probability) ? this.pick(items) : undefined;
  }

  /** From 1 to `most` things. */
  several<T>(most: number, make: () => T): T[] {
    return Array.from({ length: 1 + this.below(most) }, make);
  }

  weighted<T>(choices: readonly (readonly [weight: number, item: T])[]): T {
    return this.pick(choices.flatMap(([weight, item]) => Array<T>(weight).fill(item)));
  }
}
