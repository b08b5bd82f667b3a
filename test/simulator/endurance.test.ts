import fc from "fast-check";
import { POLICIES } from "taskfit";
import { expect, it } from "vitest";
import { forSeeds } from "../support/seeds.js";
import { Endurance } from "./endurance.js";
import { enduredDuring } from "./hardship.js";

it.each(POLICIES)("%s keeps its invariants, short of memory, given mistakes, and restored", (policy) => {
  const run = (seed, workers) => new Endurance(seed, workers, 1, policy).run(500);
  const { starvations, mistakes, restores } = enduredDuring(() =>
    forSeeds({ seed: 2, runs: 5 }, run, fc.integer({ min: 1, max: 70 })),
  );
  expect(Math.min(starvations, mistakes, restores)).toBeGreaterThan(0);
});

it("does not go on taking a task to be over its quota once a second handover has begun for it", () => {
  const endurance = new Endurance(2000, 8, 40, "min-fragmentation");
  endurance.run(19_417);
  expect(endurance.queue.status("q1391").reason).toBe("handover");
});
