import { expect, test } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import {
  checkAgainstOptimum,
  checkCostOfSkew,
  checkLeftOutTasks,
  checkOrderedBound,
  checkOrderedPlansHold,
  checkPlansHold,
} from "./properties.js";

test("the advised workers take each task where the plan says", () => {
  expect(checkPlansHold(seedsFrom(1_000_000, 20))).toBeGreaterThan(130);
});

test("a task that is left out fits no advised worker, and no other that could be bought", () => {
  expect(checkLeftOutTasks(seedsFrom(1_000_000, 20))).toBeGreaterThan(40);
});

test("on tiny inputs the bound is true, and the plan is nearly always the best there is", () => {
  checkAgainstOptimum(seedsFrom(1_000_000, 50));
});

test("an ordered plan can be carried out in its order, and is never worse than a plain one", () => {
  checkOrderedPlansHold(seedsFrom(1_000_000, 8));
});

test("in an ordered plan, maxSkew costs no more than the same spread under maxPerDomain", () => {
  checkCostOfSkew(seedsFrom(1_000_000, 12));
});

test("an ordered plan's bound is true", () => {
  checkOrderedBound(seedsFrom(1_000_000, 20));
});
