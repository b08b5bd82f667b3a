import fc from "fast-check";
import { POLICIES } from "taskfit";
import { expect, it } from "vitest";
import { forSeeds } from "../support/seeds.js";
import { Endurance } from "./endurance.js";
import { enduredDuring } from "./hardship.js";

it.each(POLICIES)("%s keeps its invariants, short of memory, given mistakes, and restored", (policy) => {
  const run = (seed, workers) => new Endurance(seed, workers, 1, policy).run(1500);
  const { starvations, mistakes, restores } = enduredDuring(() =>
    forSeeds({ seed: 1, runs: 40 }, run, fc.integer({ min: 1, max: 70 })),
  );
  expect(Math.min(starvations, mistakes, restores)).toBeGreaterThan(100);
});
