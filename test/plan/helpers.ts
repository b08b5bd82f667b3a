import { Engine } from "taskfit";
import { expect } from "vitest";

/** An engine with these types' workers, named w0, w1 and so on. Each holds its overhead, which is not one of its `maxTasks`. */
export function poolOfTypes(chosen, engine = new Engine()) {
  for (const [index, { cost, overhead, max, maxTasks = Infinity, ...worker }] of chosen.entries()) {
    engine.addWorker({ ...worker, id: `w${index}`, maxTasks: maxTasks + 1 });
    engine.adopt({ resources: overhead }, `w${index}`);
  }
  return engine;
}

function typesOf(plan, types) {
  return plan.workers.map((worker) => types.find(({ id }) => id === worker.type));
}

/** Adds the advised workers and places each task where the plan says. Returns the engine. */
export function carryOut(plan, tasks, types, engine = new Engine()) {
  const bought = typesOf(plan, types);
  const workerOf = new Map();
  poolOfTypes(bought, engine);
  for (const [position, worker] of plan.workers.entries()) {
    expect(worker.tasks.length).toBeGreaterThan(0);
    for (const index of worker.tasks) {
      expect(tasks[index].worker ?? worker.type).toBe(worker.type);
      workerOf.set(index, `w${position}`);
    }
  }
  const order = plan.order ?? [...workerOf.keys()];
  expect(order.toSorted()).toEqual([...workerOf.keys()].sort());
  for (const index of order)
    expect(engine.place({ ...tasks[index], worker: workerOf.get(index) }), `task ${index}`).not.toBeNull();
  const listed = [...plan.workers.flatMap((worker) => worker.tasks), ...plan.unplaceable];
  expect(listed.sort((a, b) => a - b)).toEqual([...tasks.keys()]);
  for (const type of types)
    expect(bought.filter((other) => other === type).length).toBeLessThanOrEqual(type.max ?? Infinity);
  expect(plan.cost).toBe(bought.reduce((sum, { cost = 1 }) => sum + cost, 0));
  expect(plan.lowerBound).toBeGreaterThanOrEqual(0);
  expect(plan.lowerBound).toBeLessThanOrEqual(plan.cost);
  return engine;
}
