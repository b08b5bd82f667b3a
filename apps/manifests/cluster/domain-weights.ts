// How much a pod likes each domain, as the engine's preferences: those have weights above zero, and are few.

import { MultiMap } from "../multimap.js";
import { allOf, type Preference } from "../node-rules.js";
import type { Requirement } from "../objects.js";
import { noneOf, oneOf } from "./restriction.js";

/** However many pods are counted, they move a node by no more than the heaviest node affinity does. */
const WIDEST_RANGE = 100;
/** Past the best so many weights of one key, domains tie. */
const MAX_LEVELS = 48;
const ELIGIBLE_WEIGHT = 1;

/** The domains of each weight, best first, less the worst. A domain that is not listed weighs 0. */
function levelsOf(key: string, weights: Map<string, number>): { test: Requirement; gain: number }[] {
  const byWeight = new MultiMap<number, string>();
  for (const [domain, weight] of weights) byWeight.add(weight, domain);
  const levels = Array.from(byWeight.keys(), (weight) => ({ test: oneOf(key, byWeight.get(weight)), weight }));
  levels.push({ test: noneOf(key, weights.keys()), weight: 0 });
  levels.sort((a, b) => b.weight - a.weight);
  const worst = levels.at(-1)?.weight ?? 0;
  const better = levels.filter(({ weight }) => weight > worst).slice(0, MAX_LEVELS);
  return better.map(({ test, weight }) => ({ test, gain: weight - worst }));
}

export class DomainWeights {
  /** By label key, and then by its value. */
  readonly #weights = new Map<string, Map<string, number>>();

  add(key: string, domain: string, weight: number): void {
    const weights = this.#weights.get(key) ?? new Map<string, number>();
    this.#weights.set(key, weights.set(domain, (weights.get(domain) ?? 0) + weight));
  }

  /** A node that is not `eligible` earns nothing, and so ranks below even the worst domain. */
  toPreferences(eligible: Requirement[] = []): Preference[] {
    const levelsByKey = Array.from(this.#weights, ([key, weights]) => levelsOf(key, weights));
    const range = levelsByKey.reduce((sum, [best]) => sum + (best?.gain ?? 0), 0);
    const scale = Math.min(1, WIDEST_RANGE / range);
    const preferences = levelsByKey
      .flat()
      .map(({ test, gain }) => ({ selector: allOf([test, ...eligible]), weight: gain * scale }));
    return eligible.length > 0 ? [{ selector: allOf(eligible), weight: ELIGIBLE_WEIGHT }, ...preferences] : preferences;
  }
}
