import { planCapacity } from "taskfit";
import { expect } from "vitest";
import { Random } from "../../apps/support/random";
import { Model } from "../model/model";
import { leastCosts } from "./brute-force";
import { carryOut, poolOfTypes } from "./helpers";
import { tinyProblem, wildProblem, zonedProblem } from "./problems";

/** Returns how many tasks were placed. */
export function checkPlansHold(seeds) {
  let placed = 0;
  for (const seed of seeds) {
    const { tasks, types } = wildProblem(new Random(seed));
    const plan = planCapacity(tasks, types);
    carryOut(plan, tasks, types);
    placed += tasks.length - plan.unplaceable.length;
  }
  return placed;
}

/** Returns how many tasks were left out. */
export function checkLeftOutTasks(seeds) {
  let leftOut = 0;
  for (const seed of seeds) {
    const problem = wildProblem(new Random(-seed));
    const { types } = problem;
    const tasks = problem.tasks.map((task) => ({ ...task, spread: undefined, worker: undefined }));
    const plan = planCapacity(tasks, types);
    const advised = carryOut(plan, tasks, types);
    const bought = (type) => plan.workers.filter((worker) => worker.type === type.id).length;
    const spare = poolOfTypes(types.filter((type) => bought(type) < (type.max ?? Infinity)));
    for (const index of plan.unplaceable) {
      expect([...advised.candidates(tasks[index]), ...spare.candidates(tasks[index])], `seed ${-seed}`).toEqual([]);
      leftOut++;
    }
  }
  return leftOut;
}

export function checkAgainstOptimum(seeds) {
  const tally = { fewerTasks: 0, dearer: 0, boundMet: 0 };
  for (const seed of seeds) {
    const { tasks, types } = tinyProblem(new Random(seed));
    const plan = planCapacity(tasks, types);
    carryOut(plan, tasks, types);
    const costs = leastCosts(tasks, types);
    const placed = plan.workers.flatMap((worker) => worker.tasks);
    const least = costs[placed.reduce((set, index) => set | (1 << index), 0)];
    expect(plan.lowerBound, `seed ${seed}`).toBeLessThanOrEqual(least + 1e-9);

    const sizeOf = (set) => set.toString(2).replaceAll("0", "").length;
    const rivals = costs.filter((_, set) => sizeOf(set) === placed.length);
    if (costs.some((cost, set) => cost < Infinity && sizeOf(set) > placed.length)) tally.fewerTasks++;
    else if (plan.cost > Math.min(...rivals) + 1e-9) tally.dearer++;
    if (plan.lowerBound > least - 1e-9) tally.boundMet++;
  }
  expect(tally.fewerTasks + tally.dearer).toBeLessThanOrEqual(seeds.length * 0.02);
  expect(tally.boundMet).toBeGreaterThan(seeds.length * 0.6);
}

/** Carries an ordered plan out on an engine and on the model, and checks that it is no worse than a plain one. */
export function checkedOrderedPlan(tasks, types) {
  const plan = planCapacity(tasks, types, { ordered: true });
  const plain = planCapacity(tasks, types);
  expect(plan.order).toBeDefined();
  carryOut(plan, tasks, types);
  carryOut(plan, tasks, types, new Model());
  expect(plan.unplaceable.length - plain.unplaceable.length || plan.cost - plain.cost).toBeLessThanOrEqual(0);
  return plan;
}

export function checkOrderedPlansHold(seeds) {
  for (const seed of seeds) {
    for (const { tasks, types } of [wildProblem(new Random(seed)), zonedProblem(new Random(seed), true)])
      checkedOrderedPlan(tasks, types);
  }
}

export function checkCostOfSkew(seeds) {
  for (const seed of seeds) {
    const { tasks, capped, types } = zonedProblem(new Random(seed));
    const plan = checkedOrderedPlan(tasks, types);
    expect(plan.unplaceable, `seed ${seed}`).toEqual([]);
    expect(plan.cost, `seed ${seed}`).toBeLessThanOrEqual(planCapacity(capped, types).cost * 1.01);
  }
}

/** The optimum without `maxSkew` is at most the optimum with it. */
export function checkOrderedBound(seeds) {
  for (const seed of seeds) {
    const random = new Random(seed);
    const { tasks, types } = tinyProblem(random);
    const rule = { group: "even", by: random.pick(["zone", undefined]), maxSkew: 1 };
    const skewed = tasks.map((task) => ({ ...task, spread: [rule, task.spread ?? []].flat() }));
    const { order, lowerBound } = checkedOrderedPlan(skewed, types);
    const least = leastCosts(tasks, types)[order.reduce((set, index) => set | (1 << index), 0)];
    expect(lowerBound, `seed ${seed}`).toBeLessThanOrEqual(least + 1e-9);
  }
}
