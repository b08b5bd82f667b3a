import { describe, expect, it } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { simulate } from "./simulation.js";
import { TRIALS } from "./trials.js";

describe("a simulated queue", () => {
  for (const { name, Kind, run, seeds, rules } of TRIALS) {
    it(name, async () => {
      const seen = await simulate(Kind, seedsFrom(0, 25 * seeds), run);
      for (const rule of rules) expect(seen[rule], rule).toBeGreaterThan(0);
    });
  }
});
