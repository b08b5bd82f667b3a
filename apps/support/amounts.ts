// The sizes of amounts, for reports and for choosing `decimals`. Only the engine decides what fits.

import { type Amount, parseQuantity, type Quantity, TaskfitError, type WorkerSpec } from "taskfit";
import { isObject } from "./objects.js";

/** The decimals that the engine keeps by default. */
export const DECIMALS = 5;
/** The largest amount that the engine takes with that many decimals. */
const RANGE = 9e13;

/** Explanations quote text as it is, and shorten a number. So a long count of a small unit is given as a number. */
export function quantityIn(count: number | string, unit: string): Quantity {
  const text = `${count}${unit}`;
  const isLong = Number(count) >= 1e6 && Number.isSafeInteger(Number(count));
  return isLong && /^(?:B|[kK]i?B?)$/.test(unit) ? parseQuantity(text) : text;
}

/** Summed over devices. A device with no size counts as 1. */
export function totalOf(amount: Amount | undefined): number {
  if (amount === undefined) return 0;
  if (typeof amount !== "object") return parseQuantity(amount);
  if (Array.isArray(amount.sizes)) return amount.sizes.reduce<number>((sum, size) => sum + parseQuantity(size), 0);
  return amount.devices * parseQuantity(amount.size === undefined ? 1 : amount.size);
}

/** The largest finite amount of each resource. Invalid amounts are skipped: the engine reports them later. */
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

/** The engine's `decimals` option: fewer decimals for each resource whose largest amount would be out of range. */
export function decimalsFor(workers: readonly WorkerSpec[]): Record<string, number> {
  const tooLarge = [...largestAmounts(workers)].filter(([name, most]) => name !== "" && most > RANGE);
  return Object.fromEntries(
    tooLarge.map(([name, most]) => [name, Math.max(0, DECIMALS - Math.ceil(Math.log10(most / RANGE)))]),
  );
}
