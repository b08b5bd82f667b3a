import { expect, test } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { checkAgainstOptimum, checkLeftOutTasks, checkPlansHold } from "./properties.js";

const SCALE = Number(process.env.TASKFIT_PLAN_RUNS ?? 1);

test("the advised workers take each task where the plan says", () => {
  expect(checkPlansHold(seedsFrom(0, 150 * SCALE))).toBeGreaterThan(1000);
});

test("a task that is left out fits no advised worker, and no other that could be bought", () => {
  expect(checkLeftOutTasks(seedsFrom(0, 150 * SCALE))).toBeGreaterThan(300);
});

test("on tiny inputs the bound is true, and the plan is nearly always the best there is", () => {
  checkAgainstOptimum(seedsFrom(0, 300 * SCALE));
});
