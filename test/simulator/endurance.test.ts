import fc from "fast-check";
import { expect, it } from "vitest";
import { Endurance } from "./endurance.js";
import { endured } from "./hardship.js";

it("keeps its invariants through every operation, short of memory, given mistakes, and restored", () => {
  const run = (seed, workers) => new Endurance(seed, workers, 1).run(1500);
  fc.assert(fc.property(fc.noBias(fc.nat()), fc.integer({ min: 1, max: 70 }), run), {
    seed: 1,
    numRuns: 40,
    endOnFailure: true,
  });
  expect(Math.min(endured.starvations, endured.mistakes, endured.restores)).toBeGreaterThan(100);
});
