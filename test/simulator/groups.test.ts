import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { canPlace, followGroup, STRATEGIES } from "../model/groups.js";
import { Model } from "../model/model.js";
import { SCORES } from "../model/scores.js";

const some = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function pools(workers, policy) {
  const both = [new Engine({ policy }), new Model({ policy })];
  for (const pool of both) for (const worker of workers) pool.addWorker(worker);
  return both;
}

/** Groups that about fill their pool, so that the choices matter. */
const PUZZLES = {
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

describe.each(Object.entries(PUZZLES))("a small group with %s", (_name, puzzle) => {
  it.each(STRATEGIES)("is placed by %s exactly when brute force can", (strategy) => {
    const outcomes = new Set();
    for (let seed = 0; seed < 200; seed++) {
      const random = new Random(seed);
      const workers = some(random.between(...puzzle.workers), (i) => ({ id: `w${i}`, ...puzzle.worker(random) }));
      const [engine, model] = pools(
        workers,
        random.pick([...Object.keys(SCORES), "min-fragmentation", "min-fragmentation"]),
      );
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
      outcomes.add(placements !== null);
    }
    expect(outcomes.size).toBe(2);
  });
});

describe.each([
  ["alike", () => ({ resources: { CPU: 2, GPU: 0.5 } })],
  ["all different", (i) => ({ resources: { CPU: 1 + (i % 977) / 1000, GPU: 0.2 + i / 10_000 } })],
])("3,000 members that are %s", (_name, member) => {
  const tasks = some(3000, member);
  const small = (count) => some(count, (i) => ({ id: `w${i}`, resources: { CPU: 8, GPU: { devices: 2 } } }));
  const giant = { id: "giant", resources: { CPU: 6000, GPU: 1500 } };

  it.each([
    ["pack", small(3000), [1, 750]],
    ["spread", small(800), [800, 800]],
    ["spread", small(3000), [3000, 3000]],
    ["strict-spread", small(3000), [3000, 3000]],
    ["strict-pack", [...small(100), giant], [1, 1]],
  ])("are placed by %s", (strategy, workers, [fewest, most]) => {
    const [engine, model] = pools(workers);
    const placements = engine.placeGroup(tasks, strategy);
    followGroup(model, tasks, strategy, placements);
    const used = new Set(placements.map(({ worker }) => worker)).size;
    expect(used).toBeGreaterThanOrEqual(fewest);
    expect(used).toBeLessThanOrEqual(most);
  });

  it.each(STRATEGIES)("are refused by %s where there is too little, and nothing is held", (strategy) => {
    const [engine, model] = pools(small(500));
    expect(engine.placeGroup(tasks, strategy)).toBeNull();
    expect(engine.workers()).toEqual(model.workers());
    expect(engine.place(tasks[0])).toEqual(model.place(tasks[0]));
  });
});
