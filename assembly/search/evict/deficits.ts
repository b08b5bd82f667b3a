// Arithmetic that tells, without trying, how many tasks must leave a worker at least.

import { Lease } from "../../ledger/lease";
import { Supply } from "../../ledger/supply";
import { Worker } from "../../ledger/worker";
import { minus, plus } from "../../model/amounts";
import { Resource } from "../../model/resource";
import { TaskShape } from "../../model/task-shape";
import { Slice } from "../../support/slice";
import { Span } from "../../support/span";
import { Members } from "../members";

/** How much more of a resource some members need on one worker. */
@unmanaged
export class Deficit {
  amount: i64;
  /** The most that one of the leases that may go holds. */
  largest: i64;
  resource: Resource;
  private padding: u32;
}

export type Deficits = Span<Deficit>;

function usableOf(supply: Supply): i64 {
  const devices = supply.devices;
  return devices ? devices.usable : max(supply.free, 0);
}

function totalNeeded(members: Members, resource: Resource): i64 {
  let total: i64 = 0;
  for (let i = 0; i < members.length; i++) {
    const demand = members.at(i).shape.demandFor(resource);
    if (demand) total = plus(total, demand.leastTotal);
  }
  return total;
}

/** For the first member's resources, which the worker must have, when these leases on it may go. */
export function findDeficits(members: Members, worker: Worker, leases: Slice<Lease>): Deficits {
  const demands = members.at(0).shape.demands;
  const deficits = Span.inScratch<Deficit>(demands.length);
  for (let i = 0; i < demands.length; i++) {
    const supply = worker.knownSupply(demands.at(i).resource);
    const free = usableOf(supply);
    const needed = totalNeeded(members, supply.resource);
    if (needed > free) addDeficit(deficits, supply.resource, needed - free, leases);
  }
  return deficits;
}

function addDeficit(deficits: Deficits, resource: Resource, amount: i64, leases: Slice<Lease>): void {
  const deficit = deficits.append();
  deficit.resource = resource;
  deficit.amount = amount;
  deficit.largest = 1;
  for (let i = 0; i < leases.length; i++) {
    const holding = leases.at(i).holdingOf(resource);
    if (holding) deficit.largest = max(deficit.largest, holding.amount);
  }
}

/** A copy, less what those of the leases that are on the worker hold. */
export function deficitsWithout(deficits: Deficits, leases: Slice<Lease>, worker: Worker | null): Deficits {
  const left = Span.inScratch<Deficit>(deficits.length);
  memory.copy(changetype<usize>(left), changetype<usize>(deficits), deficits.bytes);
  for (let d = 0; d < left.length; d++) {
    for (let i = 0; i < leases.length; i++) {
      const holding = leases.at(i).holdingOf(left.at(d).resource);
      if (holding && leases.at(i).worker === worker)
        left.at(d).amount = max(minus(left.at(d).amount, holding.amount), 0);
    }
  }
  return left;
}

export function fewestToCover(deficits: Deficits): i32 {
  let fewest: i64 = 0;
  for (let i = 0; i < deficits.length; i++) {
    const deficit = deficits.at(i);
    if (deficit.amount > 0) fewest = max(fewest, (deficit.amount - 1) / deficit.largest + 1);
  }
  return <i32>min<i64>(fewest, i32.MAX_VALUE >> 1);
}

/** Whether the sums allow a task, which the worker could take, to fit once these leases have gone. */
export function mayCover(worker: Worker, shape: TaskShape, leases: Slice<Lease>): bool {
  for (let d = 0; d < shape.demands.length; d++) {
    const demand = shape.demands.at(d);
    let room = usableOf(worker.knownSupply(demand.resource));
    for (let i = 0; i < leases.length && room < demand.leastTotal; i++) {
      const holding = leases.at(i).holdingOf(demand.resource);
      if (holding) room = plus(room, holding.amount);
    }
    if (room < demand.leastTotal) return false;
  }
  return true;
}
