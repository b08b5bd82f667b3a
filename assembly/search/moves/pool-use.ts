// The pool's utilisation of each resource, as a layout has it. A move changes it if a task takes whole devices of another size.

import { Lease } from "../../ledger/lease";
import { firstPoolResource } from "../../ledger/pool-resources";
import { Supply } from "../../ledger/supply";
import { workers } from "../../ledger/workers";
import { Resource } from "../../model/resource";
import { zeroedRecord } from "../../support/scratch";

/** Of one resource, whose `mark` is its address. */
@unmanaged
export class PoolUse {
  used: f64;
  capacity: f64;
  /** The sum of its holders' utilisations. */
  utilisations: f64;
  holders: f64;

  add(amount: f64, supply: Supply): void {
    this.used += amount;
    this.utilisations += amount / <f64>supply.capacity;
  }
}

export function poolUseOf(resource: Resource): PoolUse {
  return changetype<PoolUse>(resource.mark);
}

export function used(supply: Supply): f64 {
  return <f64>supply.capacity - <f64>supply.free;
}

export function measurePool(): void {
  let resource = firstPoolResource;
  while (resource) {
    resource.mark = changetype<i32>(zeroedRecord<PoolUse>());
    resource = resource.nextInPool;
  }
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    for (let supply = worker.firstSupply; supply !== worker.suppliesEnd; supply = supply.next) {
      if (!supply.isScored) continue;
      const pool = poolUseOf(supply.resource);
      pool.add(used(supply), supply);
      pool.capacity += <f64>supply.capacity;
      pool.holders++;
    }
  }
}

/** Counts a place in if `sign` is 1, and out if -1. The pool must have been measured. */
export function countPlace(place: Lease | null, sign: f64): void {
  if (!place) return;
  for (let holding = place.first; holding !== place.end; holding = holding.next) {
    const supply = place.worker.knownSupply(holding.resource);
    if (supply.isScored) poolUseOf(holding.resource).add(sign * <f64>holding.amount, supply);
  }
}
