import { planCapacity } from "taskfit";
import { expect, test } from "vitest";
import { Random } from "../../apps/support/random";
import { leastCosts } from "./brute-force";
import { carryOut, poolOfTypes } from "./helpers";
import { tinyProblem, wildProblem } from "./problems";

const SCALE = Number(process.env.TASKFIT_PLAN_RUNS ?? 1);

test("the advised workers take each task where the plan says", () => {
  let placed = 0;
  for (let seed = 0; seed < 150 * SCALE; seed++) {
    const { tasks, types } = wildProblem(new Random(seed));
    const plan = planCapacity(tasks, types);
    carryOut(plan, tasks, types);
    placed += tasks.length - plan.unplaceable.length;
  }
  expect(placed).toBeGreaterThan(1000);
});

test("a task that is left out fits no advised worker, and no other that could be bought", () => {
  let leftOut = 0;
  for (let seed = 0; seed < 150 * SCALE; seed++) {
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
  expect(leftOut).toBeGreaterThan(300);
});

test("on tiny inputs the bound is true, and the plan is nearly always the best there is", () => {
  const runs = 300 * SCALE;
  const tally = { fewerTasks: 0, dearer: 0, boundMet: 0 };
  for (let seed = 0; seed < runs; seed++) {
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
  expect(tally.fewerTasks + tally.dearer).toBeLessThanOrEqual(runs * 0.02);
  expect(tally.boundMet).toBeGreaterThan(runs * 0.6);
});
