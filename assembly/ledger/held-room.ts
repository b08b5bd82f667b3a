// Making reservations felt on a worker, by holding their room in the transaction while a waiter tries it.
//
// Of what they claim, only the part that leaving tasks will not cover is taken from what is free now.

import { plus } from "../model/amounts";
import { Demand } from "../model/demand";
import { TaskShape } from "../model/task-shape";
import { rewindScratch, scratchMark, scratchRecord, zeroedScratch } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { addPortion, Portion } from "./allocation";
import { DeviceSet, Devices, deviceBit, lowestDevice, Parts, shareOn } from "./devices";
import { expectedEnd, now } from "./endings";
import { Lease, newestLease } from "./lease";
import { Claim, claimOf, firstClaimOn, Hold, Waiter } from "./reservations";
import { takesMixedWholes } from "./room";
import { isEvicted } from "./stakes";
import { Supply } from "./supply";
import { holdRoom, holdSlot } from "./transaction";
import { Worker } from "./worker";

/** An amount for each device of a supply, or one for a plain supply. */
@unmanaged
class Needs {
  static of(supply: Supply): Needs {
    const devices = supply.devices;
    const count: i32 = devices ? devices.count : 1;
    return changetype<Needs>(zeroedScratch(<usize>count * sizeof<i64>()));
  }

  at(device: i32): i64 {
    return load<i64>(changetype<usize>(this) + <usize>device * sizeof<i64>());
  }

  /** Adds an amount on a set of devices if `sign` is 1, and takes it away, down to 0, if -1. */
  adjust(amount: i64, set: DeviceSet, parts: Parts, sign: i32): void {
    for (let rest = set ? set : 1; rest; rest &= rest - 1) {
      const device = lowestDevice(rest);
      const share = set ? shareOn(amount, set, parts, device) : amount;
      const need = sign > 0 ? plus(this.at(device), share) : max(this.at(device) - share, 0);
      store<i64>(changetype<usize>(this) + <usize>device * sizeof<i64>(), need);
    }
  }
}

/** The claims on a worker that keep a waiter out, and the tasks that will have left when they are needed. */
@unmanaged
class HeldRoom {
  worker: Worker;
  claims: Slice<Claim>;
  leaving: Slice<Lease>;

  holdSupply(supply: Supply): void {
    const needs = this.claimedOf(supply);
    if (!needs) return;
    for (let i = 0; i < this.leaving.length; i++) {
      const holding = this.leaving.at(i).holdingOf(supply.resource);
      if (holding) needs.adjust(holding.amount, holding.devices, holding.parts, -1);
    }
    const devices = supply.devices;
    if (!devices) this.take(supply, min(needs.at(0), supply.free), 0);
    for (let device = 0; devices && device < devices.count; device++) {
      this.take(supply, min(needs.at(device), devices.free(device)), deviceBit(device));
    }
  }

  holdSlots(): void {
    const worker = this.worker;
    let needed = -this.leaving.length;
    for (let i = 0; i < this.claims.length; i++) {
      const reservation = this.claims.at(i).reservation;
      needed += reservation.hold === Hold.Everywhere ? reservation.waiter.shapes.length : 1;
    }
    for (; needed > 0 && worker.isOpen; needed--) holdSlot(worker);
  }

  private claimedOf(supply: Supply): Needs | null {
    let needs: Needs | null = null;
    for (let c = 0; c < this.claims.length; c++) {
      const allocation = this.claims.at(c).allocation;
      for (let i = 0; i < allocation.length; i++) {
        if (allocation.at(i).resource !== supply.resource) continue;
        if (!needs) needs = Needs.of(supply);
        // A claim outlasts the call that made it, and so keeps no parts.
        const demand = changetype<Demand>(this.claims.at(c).shape.demandFor(supply.resource));
        const parts = takesMixedWholes(demand, supply.devices) ? changetype<Devices>(supply.devices).wholes : 0;
        changetype<Needs>(needs).adjust(allocation.at(i).amount, allocation.at(i).devices, parts, 1);
      }
    }
    return needs;
  }

  private take(supply: Supply, amount: i64, devices: DeviceSet): void {
    if (amount <= 0) return;
    const allocation = Span.inScratch<Portion>(1);
    addPortion(allocation, supply.resource, amount, devices);
    holdRoom(this.worker, allocation);
  }
}

/** In the order of their waiters' keys. */
function claimsAgainst(waiter: Waiter, worker: Worker): Slice<Claim> {
  // Two that each had claimed a part of what both need would wait for each other.
  const own = waiter.reservation;
  const holdsTheSame = own !== null && (own.hold === Hold.Everywhere || claimOf(waiter, worker) !== null);
  let count = 0;
  for (let claim = firstClaimOn(worker); claim; claim = changetype<Claim>(claim).nextOnWorker) count++;
  const claims = Slice.inScratch<Claim>(count);
  let claim = firstClaimOn(worker);
  while (claim) {
    if (claim.reservation.keepsOut(waiter, holdsTheSame)) claims.push(claim);
    claim = claim.nextOnWorker;
  }
  return claims;
}

/** The tasks that have been evicted, or whose durations end before any of the claims is needed. */
function findLeaving(worker: Worker, claims: Slice<Claim>): Slice<Lease> {
  let neededAt = Infinity;
  let hasHandover = false;
  for (let i = 0; i < claims.length; i++) {
    neededAt = min(neededAt, claims.at(i).reservation.neededAt);
    hasHandover = hasHandover || claims.at(i).reservation.hold === Hold.Handover;
  }
  if (neededAt < now && !hasHandover) return Slice.empty<Lease>();
  const leaving = Slice.inScratch<Lease>(worker.tasks);
  let lease = newestLease(worker);
  while (lease) {
    const endsInTime = expectedEnd(lease) >= now && expectedEnd(lease) <= neededAt;
    if (!lease.isSuspended && (endsInTime || isEvicted(lease))) leaving.push(lease);
    lease = lease.older;
  }
  return leaving;
}

/** Takes, in the transaction, the free room on a worker that a waiter must leave to others. */
export function holdClaimedRoom(worker: Worker, waiter: Waiter): void {
  const mark = scratchMark();
  const room = scratchRecord<HeldRoom>();
  room.worker = worker;
  room.claims = claimsAgainst(waiter, worker);
  if (room.claims.length > 0) {
    room.leaving = findLeaving(worker, room.claims);
    for (let supply = worker.firstSupply; supply !== worker.suppliesEnd; supply = supply.next) {
      if (supply.isScored) room.holdSupply(supply);
    }
    if (worker.maxTasks < Infinity) room.holdSlots();
  }
  rewindScratch(mark);
}

/** Whether a waiter may have room held for a task on a worker: it competes with nobody whose claim there goes first. */
export function mayClaim(waiter: Waiter, worker: Worker, shape: TaskShape): bool {
  let claim = firstClaimOn(worker);
  while (claim) {
    if (claim.reservation.outranks(waiter) && competesWith(claim, shape)) return false;
    claim = claim.nextOnWorker;
  }
  return true;
}

export function competesWith(claim: Claim, shape: TaskShape): bool {
  return claim.worker.maxTasks < Infinity || claim.shape.sharesResourceWith(shape);
}
