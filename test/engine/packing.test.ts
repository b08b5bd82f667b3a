// min-fragmentation and optimize choose freely, so the model checks that each choice is allowed, then follows it.

import fc from "fast-check";
import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../apps/support/sample-cluster.js";
import { Model } from "../model/model.js";
import { World } from "../simulator/world.js";

function forSeeds(numRuns, check) {
  fc.assert(fc.property(fc.noBias(fc.nat()), check), { seed: 5, numRuns, endOnFailure: true });
}

function engineWith(workers, policy) {
  const engine = new Engine({ policy });
  for (const worker of workers) engine.addWorker(worker);
  return engine;
}

function randomPool(seed, policy, most) {
  const random = new Random(seed);
  const world = new World(random);
  const workers = Array.from({ length: random.between(1, most) }, () => world.worker());
  const model = new Model();
  for (const worker of workers) model.addWorker(worker);
  const task = () => ({ ...world.task(), id: undefined });
  return { random, task, workers, model, engine: engineWith(workers, policy) };
}

function follow(model, task, { worker, devices }) {
  expect(model.candidates(task).map((entry) => entry.worker)).toContain(worker);
  model.adopt(task, worker, devices);
  expect(Math.min(...Object.values(model.worker(worker).devices).flat(), 0)).toBe(0);
}

function gpusInUse(engine) {
  return engine.workers().reduce((sum, { capacity, free }) => sum + (capacity.GPU ?? 0) - (free.GPU ?? 0), 0);
}

describe("min-fragmentation", () => {
  it("offers exactly the workers that fit, and takes the one that a scan of every score gives", () =>
    forSeeds(25, (seed) => {
      const { random, task, workers, model, engine } = randomPool(seed, "min-fragmentation", 120);
      for (let step = 0; step < 300; step++) {
        const next = { ...task(), prefer: undefined };
        const scores = engine.scoreAll([next]);
        const scanned = workers
          .map(({ id }, i) => ({ worker: id, score: scores[i] }))
          .filter(({ score }) => score < Infinity);
        const fitting = model.candidates(next).map(({ worker }) => worker);
        expect(scanned.map(({ worker }) => worker).sort()).toEqual(fitting.sort());
        expect(engine.candidates(next)).toEqual(scanned.sort((a, b) => a.score - b.score));

        const placement = engine.place(next);
        expect(placement?.worker).toBe(scanned[0]?.worker);
        if (placement) follow(model, next, placement);
        const lease = random.between(0, 2 * model.lastLease);
        expect(engine.release(lease)).toBe(model.release(lease));
      }
      expect(engine.workers()).toEqual(model.workers());
    }));

  it("learns to keep a gap for the share that will fill it", () => {
    const engine = engineWith([{ id: "w", resources: { GPU: { devices: 2 } } }], "min-fragmentation");
    for (let i = 0; i < 64; i++) engine.release(engine.place({ resources: { GPU: 0.3 } }).lease);
    engine.adopt({ resources: { GPU: 0.7 } }, "w", { GPU: [0] });
    engine.adopt({ resources: { GPU: 0.5 } }, "w", { GPU: [1] });
    // The fullest device is 0, but 0.3 then fits on each.
    expect(engine.place({ resources: { GPU: 0.2 } }).devices).toEqual({ GPU: [1] });
  });

  it("learns to leave a scarce label to the tasks that need it", () => {
    const workers = ["rare", "common", "common"].map((kind, i) => ({
      id: `w${i}`,
      resources: { slots: 10 },
      labels: { kind },
    }));
    const engine = engineWith(workers, "min-fragmentation");
    for (let i = 0; i < 16; i++)
      engine.release(engine.place({ resources: { slots: 1 }, selector: { kind: "rare" } }).lease);
    expect(engine.place({ resources: { slots: 1 } }).worker).toBe("w1");
  });

  it("learns nothing from questions, or from tasks that no worker could hold", () => {
    const random = new Random(1);
    const workers = generateWorkers(50, random);
    const [quiet, pestered] = [0, 1].map(() => engineWith(workers, "min-fragmentation"));
    for (let i = 0; i < 300; i++) {
      const task = generateTask(random);
      pestered.candidates({ resources: { GPU: 0.01 } });
      pestered.place({ resources: { CPU: 1e9, GPU: 1 } });
      expect(pestered.place(task)).toEqual(quiet.place(task));
    }
  });
});

describe("placeAll with optimize", () => {
  it("breaks no rule, on empty and partly filled pools, and leaves out nothing that fits", () =>
    forSeeds(40, (seed) => {
      const { random, task, model, engine } = randomPool(seed, ["best-fit", "min-fragmentation"][seed % 2], 12);
      for (const optimize of [random.chance(0.5), true]) {
        // Spread rules hold in the order that the search used, which the results do not show.
        const tasks = Array.from({ length: random.between(0, 60) }, () => ({ ...task(), spread: undefined }));
        const results = engine.placeAll(tasks, { optimize });
        for (const [i, result] of results.entries()) if (result) follow(model, tasks[i], result);
        if (optimize) expect(tasks.filter((left, i) => !results[i] && model.candidates(left).length > 0)).toEqual([]);
        expect(engine.workers()).toEqual(model.workers());
        expect(engine.placements()).toEqual(model.placements());
      }
    }));

  it("is never worse than plain placeAll by the manual's objective", () =>
    forSeeds(15, (seed) => {
      const random = new Random(seed);
      const workers = generateWorkers(random.between(3, 8), random);
      const tasks = Array.from({ length: random.between(20, 80) }, () => generateTask(random));
      const asked = tasks.map(({ resources }) => resources.GPU).filter(Boolean);
      const mean = asked.reduce((a, b) => a + b) / asked.length;
      const worth = (optimize) => {
        const engine = engineWith(workers);
        const placed = engine.placeAll(tasks, { optimize }).filter(Boolean).length;
        return gpusInUse(engine) / mean + 0.05 * placed;
      };
      expect(worth(true)).toBeGreaterThanOrEqual(worth(false) - 1e-9);
    }));

  it("finds a packing that neither the given order nor largest first does", () => {
    const workers = ["a", "b"].map((id) => ({ id, resources: { CPU: 10 } }));
    const tasks = [5, 4, 3, 3, 3, 2].map((CPU) => ({ resources: { CPU } }));
    expect(engineWith(workers).placeAll(tasks)).toContain(null);
    expect(engineWith(workers).placeAll(tasks, { optimize: true })).not.toContain(null);
  });

  it("does the same on the devices of one worker", () => {
    const engine = engineWith([{ id: "w", resources: { GPU: { devices: 2 } } }]);
    const tasks = [0.5, 0.4, 0.3, 0.3, 0.3, 0.2].map((GPU, i) => ({ id: `t${i}`, resources: { GPU } }));
    expect(engine.placeAll(tasks, { optimize: true }).map((result) => result?.task)).toEqual(tasks.map(({ id }) => id));
    expect(engine.worker("w").devices.GPU).toEqual([0, 0]);
  });

  /** Tasks that ask for about as much CPU and memory as the workers have. */
  function tightBatch() {
    const random = new Random(3);
    const workers = Array.from({ length: 12 }, (_, i) => ({ id: `w${i}`, resources: { CPU: 32, memory: 60 } }));
    const task = () => ({ resources: { CPU: random.between(2, 12), memory: random.between(2, 24) } });
    return { workers, tasks: Array.from({ length: 55 }, task) };
  }

  it.each([{ CPU: 1e9 }, { memory: "64Gi" }, { CPU: Infinity }])(
    "is not put off by a task that asks for %o",
    (resources) => {
      const { workers, tasks } = tightBatch();
      const alone = engineWith(workers).placeAll(tasks, { optimize: true });
      expect(alone.filter(Boolean).length).toBeGreaterThan(engineWith(workers).placeAll(tasks).filter(Boolean).length);
      expect(engineWith(workers).placeAll([...tasks, { resources }], { optimize: true })).toEqual([...alone, null]);
    },
  );

  it("without devices, counts every resource and not only the scarcest", () => {
    const engine = engineWith([{ id: "w", resources: { CPU: 10, memory: 10 } }]);
    const tasks = [{ CPU: 10 }, { CPU: 9, memory: 9 }].map((resources) => ({ resources }));
    expect(engine.placeAll(tasks, { optimize: true }).map(Boolean)).toEqual([false, true]);
  });

  it("keeps spread rules", () => {
    const engine = engineWith(["a", "b", "c"].map((id) => ({ id, resources: { CPU: 4 } })));
    const replicas = Array.from({ length: 5 }, () => ({
      resources: { CPU: 1 },
      spread: { group: "web", maxPerDomain: 1 },
    }));
    const large = Array.from({ length: 3 }, () => ({ resources: { CPU: 3 } }));
    const results = engine.placeAll([...large, ...replicas], { optimize: true });
    expect(
      results
        .slice(3)
        .flatMap((result) => result?.worker ?? [])
        .sort(),
    ).toEqual(["a", "b", "c"]);
  });

  it("gives the same answer every time", () => {
    const random = new Random(2);
    const workers = generateWorkers(20, random);
    const tasks = Array.from({ length: 150 }, () => generateTask(random));
    expect(engineWith(workers).placeAll(tasks, { optimize: true })).toEqual(
      engineWith(workers).placeAll(tasks, { optimize: true }),
    );
  });

  it("names a bad option", () => {
    expect(() => new Engine().placeAll([], { optimise: true })).toThrow(/^optimise: unknown field/);
    expect(() => new Engine().placeAll([], { optimize: 1 })).toThrow(/^optimize: expected true or false, got 1/);
  });
});
