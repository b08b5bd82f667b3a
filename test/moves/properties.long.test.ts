import { POLICIES } from "taskfit";
import { describe, it } from "vitest";
import { forSeeds } from "../support/seeds.js";
import { checkDrain, checkFit, checkVariedPool } from "./properties.js";

describe.each(POLICIES.map((policy, index) => [policy, 100 + index]))("plans of moves under %s", (policy, seed) => {
  it.each([
    [5, 120],
    [40, 40],
  ])("can be carried out on %i workers, and have no needless move", (workers, runs) =>
    forSeeds({ seed, runs }, (each) => checkVariedPool(each, policy, workers)),
  );

  it("drain a worker whenever brute force can", () =>
    forSeeds({ seed, runs: 120 }, (each) => checkDrain(each, policy)));

  it("fit as many tasks as brute force can", () => forSeeds({ seed, runs: 120 }, (each) => checkFit(each, policy)));
});
