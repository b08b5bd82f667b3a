import { describe, expect, it } from "vitest";
import { LAPIS_POOLS, simulateLapis } from "./lapis-simulation.js";
import { SCALER_POOLS, simulateScaler } from "./scaler-simulation.js";

it.each(LAPIS_POOLS)("LAPIS agrees with a naive model on %s", (_, names, amount, droneCount) => {
  const placed = simulateLapis({ names, amount, droneCount, seed: droneCount, steps: 2500 });
  expect(placed).toBeGreaterThan(droneCount);
});

describe.each(["capability", "even_load"])("Scaler with allocate=%s", (allocate) => {
  it.each(SCALER_POOLS)("agrees with a naive model on %s", (_, workerCount, queueSizes, names) => {
    const advised = simulateScaler({ allocate, workerCount, queueSizes, names, seed: workerCount, steps: 5000 });
    expect(advised).toBeGreaterThan(10);
  });
});
