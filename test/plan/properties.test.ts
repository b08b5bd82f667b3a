import { expect, test } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { checkAgainstOptimum, checkLeftOutTasks, checkPlansHold } from "./properties.js";

test("the advised workers take each task where the plan says", () => {
  expect(checkPlansHold(seedsFrom(1_000_000, 20))).toBeGreaterThan(130);
});

test("a task that is left out fits no advised worker, and no other that could be bought", () => {
  expect(checkLeftOutTasks(seedsFrom(1_000_000, 20))).toBeGreaterThan(40);
});

test("on tiny inputs the bound is true, and the plan is nearly always the best there is", () => {
  checkAgainstOptimum(seedsFrom(1_000_000, 50));
});
