// The rival: Karpenter's rule for consolidation, rewritten here on taskfit's best fit. It is not that program.
// Sort the workers by price a task, remove the longest prefix whose tasks fit elsewhere, and failing that, a single worker.

import type { Engine, Placement, Resources } from "taskfit";
import { engineOf, type Pool } from "./pools.js";

/** Karpenter looks at no more workers than this at once. */
const LONGEST_PREFIX = 100;

interface Candidate {
  id: string;
  cost: number;
  tasks: number;
}

class Consolidation {
  readonly engine: Engine;
  /** By lease: what it asks for, and its task's position in the pool. */
  readonly #held = new Map<number, { resources: Resources; task: number }>();
  /** A task that moves again counts once, as it does in a plan. */
  #moved = new Set<number>();
  readonly #maxMoves: number;

  constructor(pool: Pool, maxMoves: number) {
    this.engine = engineOf(pool);
    this.#maxMoves = maxMoves;
    for (const [task, { resources }] of pool.tasks.entries()) this.#held.set(task + 1, { resources, task });
  }

  get moves(): number {
    return this.#moved.size;
  }

  candidates(): Candidate[] {
    return this.engine
      .workers()
      .map(({ id, labels, tasks }) => ({ id, cost: Number(labels.cost), tasks }))
      .filter(({ cost, tasks }) => cost > 0 && tasks > 0)
      .sort((a, b) => b.cost / b.tasks - a.cost / a.tasks);
  }

  /** Whether these workers' tasks fit elsewhere, the largest first. With `keeps`, they then go there. */
  remove(candidates: readonly Candidate[], keeps: boolean): boolean {
    const { engine } = this;
    const leases = candidates.flatMap(({ id }) => engine.placements(id).map(({ lease }) => lease));
    const tasks = leases.map((lease) => this.#held.get(lease) as { resources: Resources; task: number });
    const firstMoves = tasks.filter(({ task }) => !this.#moved.has(task)).length;
    if (this.moves + firstMoves > this.#maxMoves) return false;
    const larger = (a: Resources, b: Resources, name: string): number => Number(b[name] ?? 0) - Number(a[name] ?? 0);
    tasks.sort(
      ({ resources: a }, { resources: b }) => larger(a, b, "GPU") || larger(a, b, "CPU") || larger(a, b, "memory"),
    );
    for (const { id } of candidates) engine.updateWorker(id, { draining: true });
    const placed = engine.placeAll(tasks.map(({ resources }) => ({ resources })));
    const fits = placed.every((placement) => placement !== null);
    if (fits && keeps) {
      engine.releaseAll(leases);
      for (const [index, task] of tasks.entries()) {
        this.#held.set((placed[index] as Placement).lease, task);
        this.#moved.add(task.task);
      }
      return true;
    }
    engine.releaseAll(placed.map((placement) => placement?.lease ?? 0));
    for (const { id } of candidates) engine.updateWorker(id, { draining: false });
    return fits;
  }

  /** By binary search. */
  longestPrefix(candidates: readonly Candidate[]): Candidate[] {
    let [fits, fails] = [0, Math.min(candidates.length, LONGEST_PREFIX) + 1];
    while (fails - fits > 1) {
      const middle = (fits + fails) >> 1;
      if (this.remove(candidates.slice(0, middle), false)) fits = middle;
      else fails = middle;
    }
    return candidates.slice(0, fits);
  }
}

/** The engine as the rule leaves it, and how many tasks it has moved. */
export function consolidateLikeKarpenter(pool: Pool, maxMoves: number): { engine: Engine; moves: number } {
  const run = new Consolidation(pool, maxMoves);
  for (;;) {
    const candidates = run.candidates();
    const prefix = run.longestPrefix(candidates);
    if (prefix.length > 0) run.remove(prefix, true);
    else if (!candidates.some((candidate) => run.remove([candidate], true))) return run;
  }
}
