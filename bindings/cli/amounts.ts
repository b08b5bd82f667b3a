// The sizes of amounts, for reports. What fits is the core's business.

import { TaskfitError } from "../core/errors.js";
import { isObject } from "../engine/check.js";
import { parseQuantity } from "../engine/quantity.js";
import type { Amount, WorkerSpec } from "../engine/types.js";

/** The most that an amount may be with all five decimals. */
const RANGE = 9e13;

/** Summed over devices. `deviceSize` is that of a device asked for whole. */
export function totalOf(amount: Amount | undefined, deviceSize = 1): number {
  if (amount === undefined) return 0;
  if (typeof amount !== "object") return parseQuantity(amount);
  return amount.devices * (amount.size === undefined ? deviceSize : parseQuantity(amount.size));
}

/** The largest finite amount of each resource. What is no amount is passed over, for the engine to refuse. */
export function largestAmounts(specs: readonly Pick<WorkerSpec, "resources">[]): Map<string, number> {
  const largest = new Map<string, number>();
  for (const { resources } of specs) {
    if (!isObject(resources)) continue;
    for (const name in resources) {
      try {
        const total = resources[name] === null ? 0 : totalOf(resources[name]);
        if (Number.isFinite(total) && total > (largest.get(name) ?? 0)) largest.set(name, total);
      } catch (error) {
        if (!(error instanceof TaskfitError)) throw error;
      }
    }
  }
  return largest;
}

/** The engine's `decimals` option: a resource gives up as many as its largest worker needs for range. */
export function decimalsFor(workers: readonly WorkerSpec[]): Record<string, number> {
  const tooLarge = [...largestAmounts(workers)].filter(([name, most]) => name !== "" && most > RANGE);
  return Object.fromEntries(
    tooLarge.map(([name, most]) => [name, Math.max(0, 5 - Math.ceil(Math.log10(most / RANGE)))]),
  );
}
