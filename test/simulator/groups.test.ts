import { describe, expect, it } from "vitest";
import { STRATEGIES } from "../model/groups.js";
import { seedsFrom } from "../support/seeds.js";
import { checkPuzzle, PUZZLES } from "./groups.js";

describe.each(Object.entries(PUZZLES))("a small group with %s", (_name, puzzle) => {
  it.each(STRATEGIES)("is placed by %s exactly when brute force can", (strategy) => {
    const outcomes = seedsFrom(200, 40).map((seed) => checkPuzzle(puzzle, strategy, seed));
    expect(new Set(outcomes).size).toBe(2);
  });
});
