import { it } from "vitest";
import { forSeeds } from "../support/seeds.js";
import { checkAgainstScan, checkOptimizeIsNoWorse, checkOptimizeKeepsRules } from "./packing-properties.js";

it("min-fragmentation offers exactly the workers that fit, and takes the one that a scan of every score gives", () => {
  forSeeds({ seed: 6, runs: 2 }, checkAgainstScan);
});

it("optimize breaks no rule, on empty and partly filled pools, and leaves out nothing that fits", () => {
  forSeeds({ seed: 6, runs: 8 }, checkOptimizeKeepsRules);
});

it("optimize is never worse than plain placeAll by the manual's objective", () => {
  forSeeds({ seed: 6, runs: 3 }, checkOptimizeIsNoWorse);
});
