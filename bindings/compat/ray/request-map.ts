// A map whose keys are requests in normal form, compared by value. Building a string for each key would cost
// several times as much as all the rest of an acquire.

import { isObject } from "../../engine/check.js";
import { MAX_BATCH } from "../../engine/limits.js";
import { hashText, mix } from "../common/hash.js";
import type { AcquiredResources, Resources } from "./types.js";

const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);

/** A sum, so that the order of the names does not count. */
function hashBundle(bundle: unknown): number {
  if (!isObject(bundle)) return 0;
  let sum = 0;
  for (const name in bundle) {
    const amount = bundle[name];
    number[0] = typeof amount === "number" ? amount : 0;
    sum = (sum + mix(mix(hashText(name), halves[1] as number), halves[0] as number)) | 0;
  }
  return sum;
}

function hashOf(bundles: readonly unknown[]): number {
  let hash = 0;
  for (const bundle of bundles) hash = mix(hash + 1, hashBundle(bundle));
  // Small enough that no JavaScript engine boxes it.
  return hash >>> 2;
}

function isSameBundle(known: Resources, given: unknown): boolean {
  if (!isObject(given)) return false;
  let unmatched = 0;
  for (const name in known) {
    if (known[name] !== given[name]) return false;
    unmatched--;
  }
  for (const _ in given) unmatched++;
  return unmatched === 0;
}

function areSameBundles(known: readonly Resources[], given: readonly unknown[]): boolean {
  let index = 0;
  while (index < known.length && isSameBundle(known[index] as Resources, given[index])) index++;
  return index === known.length && index === given.length;
}

/** Each value holds its own key, which nobody else may change. */
export class RequestMap<T extends { readonly request: AcquiredResources }> {
  readonly #buckets = new Map<number, T[]>();

  find({ bundles, strategy, headBundleIsEmpty }: AcquiredResources): T | undefined {
    return this.findByParts(bundles, strategy, headBundleIsEmpty);
  }

  /** The parts need no checking first: whatever equals a key is valid, and in normal form. */
  findByParts(bundles: unknown, strategy: unknown, headBundleIsEmpty: unknown): T | undefined {
    if (!Array.isArray(bundles) || bundles.length > MAX_BATCH) return undefined;
    for (const value of this.#buckets.get(hashOf(bundles)) ?? []) {
      const { request } = value;
      const isAlike = request.strategy === strategy && request.headBundleIsEmpty === headBundleIsEmpty;
      if (isAlike && areSameBundles(request.bundles, bundles)) return value;
    }
    return undefined;
  }

  add(value: T): void {
    const hash = hashOf(value.request.bundles);
    this.#buckets.set(hash, [...(this.#buckets.get(hash) ?? []), value]);
  }

  delete(value: T): void {
    const hash = hashOf(value.request.bundles);
    const others = this.#buckets.get(hash)?.filter((other) => other !== value) ?? [];
    if (others.length > 0) this.#buckets.set(hash, others);
    else this.#buckets.delete(hash);
  }

  /** Empties the map, and returns what was in it. */
  drain(): T[] {
    const values = [...this.#buckets.values()].flat();
    this.#buckets.clear();
    return values;
  }
}
