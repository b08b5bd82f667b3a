// How much of each resource is in use.

import type { WorkerState } from "taskfit";

export interface Usage {
  capacity: number;
  used: number;
}

/**
 * Each resource's usage, summed over the workers that have a limited amount of it. `engine.totals()` can stand in for
 * the workers only if they are alike in that, since one unlimited worker makes a total infinite.
 */
export function usageOf(workers: readonly Pick<WorkerState, "capacity" | "free">[]): Map<string, Usage> {
  const usage = new Map<string, Usage>();
  for (const worker of workers) {
    for (const [name, capacity] of Object.entries(worker.capacity)) {
      if (capacity === 0 || capacity === Number.POSITIVE_INFINITY) continue;
      const total = usage.get(name) ?? { capacity: 0, used: 0 };
      total.capacity += capacity;
      total.used += capacity - (worker.free[name] ?? 0);
      usage.set(name, total);
    }
  }
  return usage;
}

/** The root mean square, over every worker's limited resources, of its utilisation less the pool's. */
export function imbalanceOf(workers: readonly Pick<WorkerState, "capacity" | "free">[]): number {
  const pool = usageOf(workers);
  const shareOf = ({ used, capacity }: Usage): number => used / capacity;
  const squares = workers.flatMap((worker) =>
    Array.from(usageOf([worker]), ([name, own]) => (shareOf(own) - shareOf(pool.get(name) as Usage)) ** 2),
  );
  return Math.sqrt(squares.reduce((sum, square) => sum + square, 0) / Math.max(squares.length, 1));
}
