import fc from "fast-check";
import { describe, it } from "vitest";
import { SCORES } from "../model/scores.js";
import { Simulation } from "./simulation.js";

describe.each(Object.keys(SCORES))("%s gives the model's answers", (policy) => {
  const check = (workers, steps, numRuns) =>
    fc.assert(
      fc.property(fc.noBias(fc.nat()), workers, (seed, count) => new Simulation(seed, policy).run(count, steps)),
      { seed: 1, numRuns, endOnFailure: true },
    );

  it("on a few workers", () => check(fc.integer({ min: 0, max: 12 }), 150, 60));
  it("on an index of two levels", () => check(fc.integer({ min: 40, max: 200 }), 250, 16));
  it("on an index of three levels", () => check(fc.integer({ min: 900, max: 1300 }), 150, 3));
});
