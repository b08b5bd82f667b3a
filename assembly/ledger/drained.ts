// What is free on draining workers, which tenants' shares leave out. It is counted only once the engine has a queue.

import { Lease, newestLease } from "./lease";
import { Worker } from "./worker";

/** Rises whenever it changes. */
export let drainedVersion: u32 = 0;

/** Takes what a lease holds out of it if `sign` is 1, and gives that back if -1. */
export function chargeDrained(lease: Lease, sign: i32): void {
  if (!lease.worker.draining) return;
  drainedVersion++;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    holding.resource.drained.add(-holding.amount * sign);
  }
}

/** Counts a worker if `sign` is 1, and stops counting it if -1. */
export function countDrained(worker: Worker, sign: i32): void {
  if (!worker.draining) return;
  for (let supply = worker.firstSupply; supply !== worker.suppliesEnd; supply = supply.next) {
    if (supply.isScored) supply.resource.drained.add(supply.capacity * sign);
  }
  let lease = newestLease(worker);
  while (lease) {
    chargeDrained(lease, sign);
    lease = lease.older;
  }
}
