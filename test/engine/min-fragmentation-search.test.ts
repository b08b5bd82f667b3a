// min-fragmentation rules most workers out without scoring them. `scoreAll` scores each, so it is the check.

import { Engine, type TaskSpec, type WorkerSpec } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { poolOf } from "./helpers.js";

type Resources = NonNullable<TaskSpec["resources"]>;

interface Workload {
  capacity(random: Random): Resources;
  demand(random: Random): Resources;
}

const WORKERS = 100;
/** Several forecasts' worth. */
const STEPS = 600;
const MODELS = ["a", "b", "c"];

function amounts(random: Random, least: number, most: number): Resources {
  const names = ["CPU", "memory", "disk", "network", "licences"];
  return Object.fromEntries(names.map((name) => [name, random.between(least * 1000, most * 1000) / 1000]));
}

const WORKLOADS: Record<string, Workload> = {
  "workers that are alike, so that most scores tie": {
    capacity: () => ({ CPU: 32, memory: 128, GPU: { devices: 4 } }),
    demand: (random) => ({ CPU: random.pick([2, 12]), memory: 16, GPU: random.pick([0, 0.25, 0.5, 1, 2]) }),
  },
  "more shares than it keeps figures for, from one step up": {
    capacity: (random) => ({ CPU: random.between(8, 64), GPU: { devices: random.between(0, 4) } }),
    demand: (random) => ({ CPU: random.between(1, 8), GPU: random.pick([1, 2, random.between(1, 999)]) / 1000 }),
  },
  "devices of several sizes, and plain amounts of the same resource": {
    capacity: (random) => ({
      CPU: 48,
      GPU: random.pick([6, { devices: 4 }, { devices: 2, size: 16 }, { devices: 3, size: 40 }]),
    }),
    demand: (random) => ({
      CPU: random.between(1, 8),
      GPU: random.pick([0.5, 2, 7, 16, 40, { devices: 1 }, { devices: 2 }, { devices: 2, size: 5 }]),
    }),
  },
  "five plain resources, with no two workers alike": {
    capacity: (random) => amounts(random, 16, 64),
    demand: (random) => amounts(random, 1, 20),
  },
  "two device resources, and some capacities that are infinite": {
    capacity: (random) => ({ CPU: random.pick([16, Infinity]), GPU: { devices: 2 }, NIC: { devices: 2 } }),
    demand: (random) => ({
      CPU: 3,
      GPU: random.pick([0, 0.3, 1]),
      NIC: random.pick([0, 0.4, { devices: 2, size: 0.1 }]),
    }),
  },
};

/** A pool that tasks and workers come to and go from. */
class Churn {
  readonly engine = new Engine({ policy: "min-fragmentation" });
  readonly #random: Random;
  readonly #workload: Workload;
  readonly #capacities = new Map<string, Resources>();
  #ids: string[] = [];
  #added = 0;

  constructor(workload: Workload, seed: number) {
    this.#random = new Random(seed);
    this.#workload = workload;
    for (let i = 0; i < WORKERS; i++) this.engine.addWorker(this.#newWorker());
  }

  task(): TaskSpec {
    const random = this.#random;
    return {
      resources: this.#workload.demand(random),
      selector: random.chance(0.3) ? { model: [random.pick(MODELS), random.pick(MODELS)] } : undefined,
      spread: random.chance(0.1) ? { group: "web", maxPerDomain: 1 } : undefined,
    };
  }

  /** Every worker that fits, best first, and earliest first on a tie. */
  scan(task: TaskSpec): { worker: string; score: number }[] {
    const scores = this.engine.scoreAll([task]);
    return this.#ids
      .map((worker, i) => ({ worker, score: scores[i] as number }))
      .filter(({ score }) => score < Infinity)
      .sort((a, b) => a.score - b.score);
  }

  /** A change that can be made to this engine, and to a copy of it. */
  change(step: number): (engine: Engine) => unknown {
    const random = this.#random;
    const id = random.pick(this.#ids);
    if (random.chance(0.85)) {
      const lease = random.between(1, step + 1);
      return (engine) => engine.release(lease);
    }
    if (random.chance(0.6)) {
      // A smaller capacity may leave the worker in debt.
      const resources = { ...this.#capacities.get(id), CPU: random.between(4, 64) };
      const update = { resources, draining: random.chance(0.3) };
      return (engine) => engine.updateWorker(id, update);
    }
    this.#ids = this.#ids.filter((other) => other !== id);
    const replacement = this.#newWorker();
    return (engine) => [engine.removeWorker(id), engine.addWorker(replacement)];
  }

  #newWorker(): WorkerSpec {
    const random = this.#random;
    const id = `w${this.#added++}`;
    this.#ids.push(id);
    this.#capacities.set(id, this.#workload.capacity(random));
    return {
      id,
      resources: this.#capacities.get(id),
      labels: { model: random.pick(MODELS) },
      maxTasks: random.chance(0.2) ? 2 : undefined,
    };
  }
}

describe.each(Object.entries(WORKLOADS))("min-fragmentation, with %s", (_name, workload) => {
  it("finds the workers that scoring every one does", () => {
    const churn = new Churn(workload, 1);
    for (let step = 0; step < STEPS; step++) {
      const task = churn.task();
      const scanned = churn.scan(task);
      if (step % 4 === 0) expect(churn.engine.candidates(task, 3)).toEqual(scanned.slice(0, 3));
      expect(churn.engine.place(task)?.worker).toBe(scanned[0]?.worker);
      churn.change(step)(churn.engine);
    }
  });

  it("decides alike once it is restored", () => {
    const churn = new Churn(workload, 2);
    let copy = churn.engine;
    for (let step = 0; step < STEPS; step++) {
      if (step % 200 === 0) copy = Engine.restore(churn.engine.snapshot());
      const task = churn.task();
      const change = churn.change(step);
      expect(copy.place(task)).toEqual(churn.engine.place(task));
      change(churn.engine);
      change(copy);
    }
    expect(copy.snapshot()).toEqual(churn.engine.snapshot());
  });
});

it("learns the same, in whatever order a task lists its resources", () => {
  const savedAfter = (resources) => {
    const engine = poolOf([{ id: "w", resources: { CPU: 4, memory: 4 } }], { policy: "min-fragmentation" });
    engine.release(engine.place({ resources }).lease);
    return engine.snapshot();
  };
  expect(savedAfter({ CPU: 2, memory: 2 })).toEqual(savedAfter({ memory: 2, CPU: 2 }));
});
