// Small groups against brute force.

import { Engine, POLICIES } from "taskfit";
import { expect } from "vitest";
import { Random } from "../../apps/support/random.js";
import { canPlace, followGroup } from "../model/groups.js";
import { Model } from "../model/model.js";
import { hasFormula } from "../model/scores.js";

/** Those that may choose devices count twice. */
const WEIGHTED_POLICIES = [...POLICIES, ...POLICIES.filter((policy) => !hasFormula(policy))];

export const some = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function pools(workers, policy) {
  const both = [new Engine({ policy }), new Model({ policy })];
  for (const pool of both) for (const worker of workers) pool.addWorker(worker);
  return both;
}

/** Groups that about fill their pool, so that the choices matter. */
export const PUZZLES = {
  amounts: {
    workers: [2, 4],
    worker: (random) => ({ resources: { CPU: random.between(4, 12), memory: random.between(4, 12) } }),
    task: (random) => ({ resources: { CPU: random.between(1, 6), memory: random.between(0, 6) } }),
  },
  "labels and task limits": {
    workers: [3, 7],
    worker: (random) => ({
      resources: { CPU: 4 },
      labels: { rack: random.between(1, 4) },
      maxTasks: random.between(1, 3),
    }),
    task: (random) => ({
      resources: { CPU: random.between(1, 3) },
      selector: { rack: some(2, () => random.between(1, 4)) },
    }),
  },
  "shares of devices": {
    workers: [1, 3],
    worker: (random) => ({ resources: { CPU: 12, GPU: { devices: random.between(1, 3) } } }),
    task: (random) => ({
      resources: { CPU: random.between(0, 3), GPU: random.pick([0.2, 0.3, 0.3, 0.4, 0.5, 0.7, 1]) },
    }),
  },
  "devices of different sizes": {
    workers: [1, 2],
    worker: (random) => ({ resources: { GPU: { devices: 4, sizes: some(4, () => random.pick([0, 1, 1, 2, 3, 5])) } } }),
    task: (random) => ({
      resources: { GPU: random.pick([0.5, 0.5, 1, 1.5, 2, 3, { devices: 1 }, { devices: 2, size: 1 }]) },
    }),
  },
  "sets of devices of two kinds": {
    workers: [1, 2],
    worker: (random) => ({ resources: { GPU: { devices: random.between(3, 4), size: 8 }, NIC: { devices: 2 } } }),
    task: (random) => ({
      resources: {
        GPU: { devices: random.between(1, 3), size: random.pick([1, 2, 3, 4, 5, undefined]) },
        NIC: random.pick([0, 0, 0.3, 0.4, 0.6]),
      },
    }),
  },
};

/** Returns whether the group was placed. */
export function checkPuzzle(puzzle, strategy, seed) {
  const random = new Random(seed);
  const workers = some(random.between(...puzzle.workers), (i) => ({ id: `w${i}`, ...puzzle.worker(random) }));
  const [engine, model] = pools(workers, random.pick(WEIGHTED_POLICIES));
  for (const task of some(random.between(0, 2), () => puzzle.task(random))) {
    const placement = engine.place(task);
    if (placement) followGroup(model, [task], "pack", [placement]);
  }
  const kinds = some(random.pick([1, 2, 8, 8]), () => puzzle.task(random));
  const tasks = some(random.between(2, 8), () => random.pick(kinds));

  const placements = engine.placeGroup(tasks, strategy);
  if (placements) followGroup(model, tasks, strategy, placements);
  else expect(canPlace([...model.pool.values()], tasks, strategy), `seed ${seed}`).toBe(false);
  expect(engine.workers()).toEqual(model.workers());
  return placements !== null;
}
