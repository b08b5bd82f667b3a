import { describe, expect, it } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { simulate } from "./simulation.js";
import { TRIALS } from "./trials.js";

describe("a simulated queue", () => {
  for (const { name, Kind, run, seeds } of TRIALS) {
    it(name, async () => {
      const seen = await simulate(Kind, seedsFrom(1000, seeds), run);
      expect(seen.starts).toBeGreaterThan(5 * seeds);
    });
  }
});
