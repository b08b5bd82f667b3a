// The worker with the lowest mean load, then the fewest tasks.
//
// Adopted tasks can take a load far past 1. So the score holds the leading bits of the double 1 + load,
// which order as it does and resolve 5e-10 around normal loads, and below them the task count.

import { Worker } from "../../ledger/worker";
import { ROUNDING_OFFSET } from "../points";
import { policy } from "../policy";

const TASK_BITS = 24;
const DROPPED_BITS = 21;

function meanLoad(worker: Worker): f64 {
  let sum: f64 = 0;
  let count = 0;
  for (let supply = worker.firstSupply, end = worker.suppliesEnd; supply !== end; supply = supply.next) {
    if (!supply.isScored) continue;
    sum += (<f64>supply.capacity - <f64>supply.free) / <f64>supply.capacity;
    count++;
  }
  return sum / <f64>max(count, 1);
}

function loadThenTasks(worker: Worker): i64 {
  const bits = reinterpret<i64>(1.0 + meanLoad(worker)) - reinterpret<i64>(1.0);
  const load = (bits + <i64>(ROUNDING_OFFSET * <f64>(1 << DROPPED_BITS))) >> DROPPED_BITS;
  return (load << TASK_BITS) | worker.tasks;
}

function loadOf(score: i64): f64 {
  return reinterpret<f64>(((score >> TASK_BITS) << DROPPED_BITS) + reinterpret<i64>(1.0)) - 1.0;
}

export function useLeastLoaded(): void {
  policy.baseScore = loadThenTasks;
  policy.report = loadOf;
}
