// min-fragmentation and optimize choose freely, so the model checks that each choice is allowed, then follows it.

import { POLICIES } from "taskfit";
import { expect } from "vitest";
import { Random } from "../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../apps/support/sample-cluster.js";
import { Model } from "../model/model.js";
import { World } from "../simulator/world.js";
import { poolOf } from "./helpers.js";

function randomPool(seed, policy, most) {
  const random = new Random(seed);
  const world = new World(random);
  const workers = Array.from({ length: random.between(1, most) }, () => world.worker());
  const model = new Model();
  for (const worker of workers) model.addWorker(worker);
  const task = () => ({ ...world.task(), id: undefined });
  return { random, task, workers, model, engine: poolOf(workers, { policy }) };
}

function follow(model, task, { worker, devices }) {
  expect(model.candidates(task).map((entry) => entry.worker)).toContain(worker);
  model.adopt(task, worker, devices);
  expect(Math.min(...Object.values(model.worker(worker).devices).flat(), 0)).toBe(0);
}

function gpusInUse(engine) {
  return engine.workers().reduce((sum, { capacity, free }) => sum + (capacity.GPU ?? 0) - (free.GPU ?? 0), 0);
}

export function checkAgainstScan(seed) {
  const { random, task, workers, model, engine } = randomPool(seed, "min-fragmentation", 120);
  for (let step = 0; step < 300; step++) {
    const next = { ...task(), prefer: undefined, minimize: undefined };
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
}

export function checkOptimizeKeepsRules(seed) {
  const { random, task, model, engine } = randomPool(seed, POLICIES[seed % POLICIES.length], 12);
  for (const optimize of [random.chance(0.5), true]) {
    // Spread rules hold in the order that the search used, which the results do not show.
    const tasks = Array.from({ length: random.between(0, 60) }, () => ({ ...task(), spread: undefined }));
    const results = engine.placeAll(tasks, { optimize });
    for (const [i, result] of results.entries()) if (result) follow(model, tasks[i], result);
    if (optimize) expect(tasks.filter((left, i) => !results[i] && model.candidates(left).length > 0)).toEqual([]);
    expect(engine.workers()).toEqual(model.workers());
    expect(engine.placements()).toEqual(model.placements());
  }
}

export function checkOptimizeIsNoWorse(seed) {
  const random = new Random(seed);
  const workers = generateWorkers(random.between(3, 8), random);
  const tasks = Array.from({ length: random.between(20, 80) }, () => generateTask(random));
  const asked = tasks.map(({ resources }) => resources.GPU).filter(Boolean);
  const mean = asked.reduce((a, b) => a + b) / asked.length;
  const worth = (optimize) => {
    const engine = poolOf(workers);
    const placed = engine.placeAll(tasks, { optimize }).filter(Boolean).length;
    return gpusInUse(engine) / mean + 0.05 * placed;
  };
  expect(worth(true)).toBeGreaterThanOrEqual(worth(false) - 1e-9);
}
