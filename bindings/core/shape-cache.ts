import type { Address, CoreExports } from "./exports.js";

/** The shapes of new prepared tasks may take this much before the cache starts again. */
const LEAST_BYTES = 4 * 2 ** 20;

/** A time during which one cache's addresses are valid. It does not refer to the cache, so it keeps no engine alive. */
export interface Epoch {
  readonly cache: symbol;
}

/**
 * Keeps the shapes of prepared tasks resident in the core.
 *
 * Nobody says when a prepared task is dropped, and finalizers do not run during a loop. So once enough new shapes have
 * come, the cache lets go of them all, and those still in use are encoded again. It waits until the new ones outweigh
 * those that came back last time, so a large working set is seldom encoded twice.
 */
export class ShapeCache {
  epoch: Epoch = { cache: Symbol() };
  /** Whether the next call should start by clearing it. */
  isFull = false;
  #newBytes = 0;
  #returnedBytes = 0;
  readonly #calls: CoreExports;

  constructor(calls: CoreExports) {
    this.#calls = calls;
  }

  /** Caches the shape that starts at a word of the inbox. `last` is the epoch in which its task was last cached. */
  add(word: number, last: Epoch | undefined): Address {
    const address = this.#calls.cacheShapeAt(word) >>> 0;
    const added = this.#calls.shapeCacheBytes() - this.#newBytes - this.#returnedBytes;
    if (last?.cache === this.epoch.cache) this.#returnedBytes += added;
    else this.#newBytes += added;
    this.isFull = this.#newBytes > Math.max(this.#returnedBytes, LEAST_BYTES);
    return address;
  }

  clear(): void {
    this.#calls.clearShapeCache();
    this.epoch = { cache: this.epoch.cache };
    this.isFull = false;
    this.#newBytes = 0;
    this.#returnedBytes = 0;
  }
}
