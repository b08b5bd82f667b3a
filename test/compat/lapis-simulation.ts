// Random calls on the scheduler and on its naive model.

import { CondorJobScheduler } from "taskfit/lapis";
import { Random } from "../../apps/support/random.js";
import { AWKWARD, inStep } from "./helpers.js";
import { LapisModel } from "./models/lapis.js";

const FEW = ["cores", "memory", "gpus"];
const MANY = [...FEW, ...AWKWARD, ..."abcdefgh"];

/** Each has a name, the names of resources, a source of amounts, and a number of drones. */
export const LAPIS_POOLS = [
  ["whole numbers", FEW, (random) => random.between(0, 8), 300],
  ["tenths", FEW, (random) => random.between(0, 30) / 10, 150],
  ["bytes a fraction apart", FEW, (random) => random.between(0, 4) * 2 ** 44 + random.between(0, 3) / 4, 100],
  ["amounts of every size", FEW, (random) => random.pick([0, 5e-324, 0.1, 1, 1e17, 1e40, 1e300]), 40],
  ["more names than columns", MANY, (random) => random.between(0, 6) / 2, 60],
];

/** Returns how many jobs its cycles placed. */
export function simulateLapis({ names, amount, droneCount, seed, steps }) {
  const random = new Random(seed);
  const model = new LapisModel();
  const call = inStep(new CondorJobScheduler(), model);
  const some = (share) => names.filter(() => random.chance(share));
  const amounts = (chosen, scale) => Object.fromEntries(chosen.map((name) => [name, amount(random) * scale]));
  const job = () => amounts(some(2 / names.length), 1 / 2);
  let placed = 0;
  for (let step = 0; step < steps; step++) {
    const id = `d${random.between(0, droneCount)}`;
    if (!model.find(id)) call("registerDrone", id, amounts(["cores", ...some(0.7)], 1));
    else if (random.chance(0.1)) call("unregisterDrone", id);
    else if (random.chance(0.2)) call("updateDrone", id, amounts(some(0.3), 1));
    else call("availableResources", id);
    call("scheduleJob", job());
    if (model.queue.length < 30) call("submitJob", `j${step}`, job());
    if (model.running.size > droneCount)
      call("jobFinished", random.pick([...model.running.keys()]), random.chance(0.8));
    if (step % 20 !== 0) continue;
    placed += call("runCycle").length;
    call("droneClusters");
    call("jobQueue");
  }
  return placed;
}
