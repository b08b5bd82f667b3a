import { describe, expect, it } from "vitest";
import { AsyncQueueSimulation, QueueSimulation, StarvedQueueSimulation } from "./simulation.js";

/** Returns how often each rule came into play. */
async function simulate(Simulation, runs, workersFor, steps) {
  const totals = {};
  for (let seed = 0; seed < runs; seed++) {
    const seen = await new Simulation(seed, workersFor(seed)).run(steps).catch((cause) => {
      throw new Error(`seed ${seed}: ${cause.message}`, { cause });
    });
    for (const [rule, count] of Object.entries(seen)) totals[rule] = (totals[rule] ?? 0) + count;
  }
  return totals;
}

describe.each([
  ["Queue", QueueSimulation, ["starts", "evictions", "heldRoom", "overQuota", "gangEvictions"]],
  ["Queue, short of memory,", StarvedQueueSimulation, ["starts", "evictions", "heldRoom", "refusals"]],
  ["AsyncQueue", AsyncQueueSimulation, ["starts", "evictions", "heldRoom", "overQuota"]],
])("%s keeps its rules", (_name, Simulation, rules) => {
  it("on a few workers", async () => {
    const seen = await simulate(Simulation, 60, (seed) => 1 + (seed % 6), 120);
    for (const rule of rules) expect(seen[rule], rule).toBeGreaterThan(0);
  });

  it("on so many that the index is used, and many gain room at once", async () => {
    const seen = await simulate(Simulation, 4, (seed) => 36 + seed, 200);
    expect(seen.starts).toBeGreaterThan(150);
  });
});
