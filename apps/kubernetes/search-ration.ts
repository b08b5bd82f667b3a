// When a waiter may search for room to keep. Bindings pay for the searches, so the cost for each stays constant.
//
// Times here are counts of bindings, and work is in pods taken off their nodes.

import { compareRanks, type Rank } from "./scheduling-queue.js";

const WORK_PER_BINDING = 16;
/** What can be saved up for a burst of small searches. */
const MOST_SAVED_BINDINGS = 16;

export class SearchRation {
  #now = 0;
  #next = 0;
  /** By shape: the last search that found nothing, while its pause lasts. */
  readonly #futile = new Map<string, { rank: Rank; work: number; until: number }>();

  get now(): number {
    return this.#now;
  }

  get isOpen(): boolean {
    return this.#now >= this.#next;
  }

  noteBinding(): void {
    this.#now++;
  }

  pauseAll(bindings: number): void {
    this.#next = Math.max(this.#next, this.#now + bindings);
  }

  pausedUntil(shape: string): number {
    return this.#futile.get(shape)?.until ?? 0;
  }

  spend(work: number): void {
    this.#next = Math.max(this.#next, this.#now - MOST_SAVED_BINDINGS) + work / WORK_PER_BINDING;
  }

  /** A pause grows with the futile work before it, so the first waiters search most, and the last still get a turn. */
  noteFutile(shape: string, rank: Rank, work: number): void {
    let total = work;
    for (const [other, search] of this.#futile) {
      if (search.until <= this.#now) this.#futile.delete(other);
      else if (compareRanks(search.rank, rank) < 0) total += search.work;
    }
    this.#futile.set(shape, { rank, work, until: this.#now + total / 2 });
  }
}
