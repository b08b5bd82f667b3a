import fc from "fast-check";
import { POLICIES } from "taskfit";
import { describe, it } from "vitest";
import { forSeeds } from "../support/seeds.js";
import { Simulation } from "./simulation.js";

describe.each(POLICIES)("%s agrees with the model", (policy) => {
  it.each([
    ["a few workers", { min: 0, max: 12 }, { steps: 150, runs: 60 }],
    ["an index of two levels", { min: 40, max: 200 }, { steps: 250, runs: 16 }],
    ["an index of three levels", { min: 900, max: 1300 }, { steps: 150, runs: 3 }],
  ])("on %s", (_, workers, { steps, runs }) => {
    const simulate = (seed, count) => new Simulation(seed, policy).run(count, steps);
    forSeeds({ seed: 1, runs }, simulate, fc.integer(workers));
  });
});
