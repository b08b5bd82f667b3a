import { describe, expect, it } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { SIMULATIONS, simulate } from "./simulation.js";

describe.each(SIMULATIONS)("%s keeps its rules", (_name, Simulation) => {
  it("on a few workers", async () => {
    const seen = await simulate(Simulation, seedsFrom(60, 10), (seed) => 1 + (seed % 6), 120);
    expect(seen.starts).toBeGreaterThan(100);
  });

  it("on so many that the index is used, and many gain room at once", async () => {
    const seen = await simulate(Simulation, seedsFrom(4, 1), (seed) => 36 + seed, 100);
    expect(seen.starts).toBeGreaterThan(15);
  });
});
