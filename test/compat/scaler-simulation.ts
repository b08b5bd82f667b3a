// Random calls on the policy and on its naive model.

import { SimplePolicy } from "taskfit/scaler";
import { Random } from "../../apps/support/random.js";
import { AWKWARD, inStep } from "./helpers.js";
import { ScalerModel } from "./models/scaler.js";

/** Each has a name, a number of workers, their queue sizes, and the names of capabilities. */
export const SCALER_POOLS = [
  ["a few workers with short queues", 6, [-1, 0, 1, 2, 3, 50], AWKWARD.slice(0, 3)],
  ["enough workers to split the index", 150, [3, 1000, 1000], ["gpu", "ssd", "linux"]],
  ["more names than the index has rows", 120, [1000], Array.from({ length: 70 }, (_, index) => `tag${index}`)],
];

/** Returns how many workers were advised to give up tasks. */
export function simulateScaler({ allocate, workerCount, queueSizes, names, seed, steps }) {
  const random = new Random(seed);
  const call = inStep(new SimplePolicy(`allocate=${allocate}; scaling=vanilla`), new ScalerModel(allocate));
  const some = (share) => Object.fromEntries(names.filter(() => random.chance(share)).map((name) => [name, -1]));
  const anyTask = () => `t${random.between(0, workerCount * 8)}`;
  let advised = 0;
  for (let step = 0; step < steps; step++) {
    const id = `w${random.between(0, workerCount)}`;
    if (random.chance(0.03)) call("removeWorker", id);
    else if (random.chance(0.2)) call("addWorker", id, some(0.5), random.pick(queueSizes));
    call("hasAvailableWorker", some(1 / names.length));
    call("assignTask", { taskId: anyTask(), capabilities: some(1 / names.length) });
    call(random.chance(0.4) ? "removeTask" : "getWorkerByTaskId", anyTask());
    if (step % 25 !== 0) continue;
    call("addWorker", "idle", some(0.5), 1000);
    advised += Object.keys(call("balance")).length;
    call("removeWorker", "idle");
    call("getWorkerIds");
  }
  return advised;
}
