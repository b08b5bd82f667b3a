// npm run soak -- [--operations N] [--seed S] [--runs R]
// Each run has the next seed. One that fails prints the options that replay it.

import { parseArgs } from "node:util";
import { POLICIES } from "taskfit";
import { Endurance } from "./endurance.js";
import { endured } from "./hardship.js";
import { Simulation } from "./simulation.js";

const options = {
  operations: { type: "string", default: "100000000" },
  seed: { type: "string", default: "1" },
  runs: { type: "string", default: "Infinity" },
};
const {
  operations,
  seed: firstSeed,
  runs,
} = Object.fromEntries(Object.entries(parseArgs({ options }).values).map(([name, value]) => [name, Number(value)]));

/** One run in this many is a long one without the model, which makes those about nine tenths of the operations. */
const RUNS_PER_ENDURANCE = 100;
let compared = 0;

function run(seed) {
  if (seed % RUNS_PER_ENDURANCE === 0) {
    const workers = [8, 40, 200, 1500][(seed / RUNS_PER_ENDURANCE) % 4];
    new Endurance(seed, workers, 5 * workers).run(600_000);
    return;
  }
  const simulation = new Simulation(seed, POLICIES[seed % POLICIES.length]);
  simulation.run(seed % 19 === 0 ? 40 + (seed % 160) : seed % 13, 400);
  compared += simulation.calls;
}

let reported = 0;
for (let seed = firstSeed; endured.calls < operations && seed < firstSeed + runs; seed++) {
  try {
    run(seed);
  } catch (error) {
    console.error(error, `\nReplay it with: npm run soak -- --seed ${seed} --runs 1`);
    process.exit(1);
  }
  if (endured.calls - reported < operations / 50) continue;
  reported = endured.calls;
  console.log(`seed ${seed}: ${endured.calls} operations, ${compared} compared with the model`);
}
console.log("Passed.", { ...endured, compared });
