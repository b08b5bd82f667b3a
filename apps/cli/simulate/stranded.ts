// Capacity that is free, but on a worker that cannot take the tasks that want it.

import type { Engine, TaskSpec } from "taskfit";
import { Random } from "../../support/random.js";
import { finiteAmount } from "./resources.js";

/** A probe is a task drawn from the trace. Every sample scores each on every worker, so a large pool gets fewer. */
const MAX_PROBES = 128;
const MIN_PROBES = 8;
const MAX_SCORES_PER_SAMPLE = 200_000;

/** A random choice of the tasks, each with how many times it was drawn. */
function drawProbes(tasks: readonly TaskSpec[], workers: number): Map<TaskSpec, number> {
  const count = Math.max(MIN_PROBES, Math.min(MAX_PROBES, Math.floor(MAX_SCORES_PER_SAMPLE / workers)));
  const random = new Random(1);
  const drawn = tasks.length <= count ? tasks : Array.from({ length: count }, () => random.pick(tasks));
  const probes = new Map<TaskSpec, number>();
  for (const task of drawn) probes.set(task, (probes.get(task) ?? 0) + 1);
  return probes;
}

export class StrandedMeter {
  readonly #engine: Engine;
  readonly #resources: readonly string[];
  readonly #probes: TaskSpec[];
  /** For each resource, each probe's share of the drawn tasks that ask for that resource. */
  readonly #weights: number[][];
  readonly #scoresWhenEmpty: Float64Array;

  /** The engine must hold no tasks yet. */
  constructor(engine: Engine, workers: number, tasks: readonly TaskSpec[], resources: readonly string[]) {
    const probes = drawProbes(tasks, workers);
    this.#engine = engine;
    this.#resources = resources;
    this.#probes = [...probes.keys()];
    this.#weights = resources.map((name) => {
      const draws = Array.from(probes, ([task, count]) => (finiteAmount(task, name) > 0 ? count : 0));
      const total = draws.reduce((sum, count) => sum + count, 0);
      return draws.map((count) => (count > 0 ? count / total : 0));
    });
    this.#scoresWhenEmpty = engine.scoreAll(this.#probes);
  }

  /** For each resource, what is free on the workers that would take a task when empty and refuse it now, on average. */
  read(): number[] {
    const workers = this.#engine.workers();
    const scores = this.#engine.scoreAll(this.#probes);
    return this.#resources.map((name, resource) => {
      const weights = this.#weights[resource] as number[];
      let stranded = 0;
      for (const [column, { free }] of workers.entries()) {
        const amount = free[name] as number;
        if (!Number.isFinite(amount) || amount <= 0) continue;
        for (let row = 0, cell = column; row < weights.length; row++, cell += workers.length) {
          if (scores[cell] === Infinity && this.#scoresWhenEmpty[cell] !== Infinity)
            stranded += amount * (weights[row] as number);
        }
      }
      return stranded;
    });
  }
}
