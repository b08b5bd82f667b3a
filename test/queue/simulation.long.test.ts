import { describe, expect, it } from "vitest";
import { seedsFrom } from "../support/seeds.js";
import { SIMULATIONS, simulate } from "./simulation.js";

describe.each(SIMULATIONS)("%s keeps its rules", (_name, Simulation, rules) => {
  it("on a few workers", async () => {
    const seen = await simulate(Simulation, seedsFrom(0, 60), (seed) => 1 + (seed % 6), 120);
    for (const rule of rules) expect(seen[rule], rule).toBeGreaterThan(0);
  });

  it("on so many that the index is used, and many gain room at once", async () => {
    const seen = await simulate(Simulation, seedsFrom(0, 4), (seed) => 36 + seed, 200);
    expect(seen.starts).toBeGreaterThan(150);
  });
});
