// The policies that have a formula, straight from their definitions. follow.ts deals with the others.

import { capacityOf, freeIn, number, sum } from "./rules.js";

function scored(worker) {
  return [...worker.stocks]
    .filter(([, stock]) => capacityOf(stock) > 0n && capacityOf(stock) !== Infinity)
    .map(([name, stock]) => ({ name, capacity: capacityOf(stock), free: sum(freeIn(stock, worker.used.get(name))) }));
}

/** Each resource's largest capacity, rounded up to a power of two. */
export function scalesOf(workers) {
  const scales = new Map();
  for (const { name, capacity } of workers.flatMap(scored)) {
    let scale = scales.get(name) ?? 2 ** -20;
    while (scale < number(capacity)) scale *= 2;
    scales.set(name, scale);
  }
  return scales;
}

function bestFit(worker, scales) {
  return sum(
    scored(worker).map(({ name, free }) => Math.max(number(free), 0) / scales.get(name)),
    0,
  );
}

function leastLoaded(worker) {
  const loads = scored(worker).map(({ capacity, free }) => Number(capacity - free) / Number(capacity));
  return sum(loads, 0) / (loads.length || 1);
}

function costFit(worker, scales, holdings) {
  const costs = scored(worker)
    .filter(({ name }) => holdings.has(name))
    .map(({ name, free }) => 1 / Math.max(Number(free / sum([...holdings.get(name).values()])), 1));
  return bestFit(worker, scales) + sum(costs, 0);
}

export const SCORES = { "best-fit": bestFit, "first-fit": () => 0, "least-loaded": leastLoaded, "cost-fit": costFit };

export const hasFormula = (policy) => Object.hasOwn(SCORES, policy);
