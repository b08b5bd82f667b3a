// A victim is a task or a whole gang.

import { Lease } from "../../ledger/lease";
import { findLease } from "../../ledger/leases";
import { isEvicted, rankOf, stakeOf } from "../../ledger/stakes";
import { Worker } from "../../ledger/worker";
import { Gate } from "../../match/decision";
import { Need } from "../../match/index/needs";
import { bestWorker } from "../../match/search";
import { brokenRule } from "../../match/spread";
import { Demand } from "../../model/demand";
import { TaskShape } from "../../model/task-shape";
import { rewindScratch, scratchMark, zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { sort } from "../../support/sort";
import { Span } from "../../support/span";

@unmanaged
export class Unit {
  rank: f64;
  /** What each of its tasks holds on average, as shares of the resources' scales, summed. */
  bulk: f64;
  /** The oldest first. */
  leases: Slice<Lease>;
  /** How many of them could not start elsewhere. */
  stranded: i32;
  /** In the choice being tried, and in the best so far. */
  goes: bool;
  goesInBest: bool;

  static of(lease: Lease): Unit {
    const unit = zeroedRecord<Unit>();
    unit.rank = rankOf(lease);
    unit.leases = gangOf(lease);
    unit.stranded = unit.leases.length;
    for (let i = 0; i < unit.leases.length; i++) unit.bulk += bulkOf(unit.leases.at(i)) / <f64>unit.leases.length;
    return unit;
  }

  isOlderThan(other: Unit): bool {
    return this.leases.at(0).number < other.leases.at(0).number;
  }

  countStranded(): void {
    this.stranded = 0;
    for (let i = 0; i < this.leases.length; i++) this.stranded += <i32>!couldStartElsewhere(this.leases.at(i));
  }
}

/** The lease, with the others of its gang that are still held. */
export function gangOf(lease: Lease): Slice<Lease> {
  const details = lease.details;
  const leases = Slice.inScratch<Lease>(max(details.gangSize, 1));
  if (details.gangSize === 0) leases.push(lease);
  for (let i = 0; i < details.gangSize; i++) {
    const member = findLease(details.gangStart + i);
    if (member) leases.push(member);
  }
  return leases;
}

function bulkOf(lease: Lease): f64 {
  let bulk: f64 = 0;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    bulk += <f64>holding.amount / holding.resource.scaleAmount;
  }
  return bulk;
}

/** Of a task that the queue did not start, only what it holds is known. */
function shapeOf(lease: Lease): TaskShape {
  const submitted = stakeOf(lease).shape;
  if (submitted) return submitted;
  const demands = Span.inScratch<Demand>(lease.holdingCount);
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    const devices = <i64>popcnt(holding.devices);
    const each = holding.parts ? 0 : holding.amount / max(devices, 1);
    demands.append().init(holding.resource, devices > 1 ? devices : 0, each);
  }
  return TaskShape.of(demands);
}

@unmanaged
class Elsewhere extends Gate {
  home: Worker;
  fitsAtHome: bool;
}

function admitsElsewhere(gate: Gate, worker: Worker, shape: TaskShape): bool {
  const elsewhere = changetype<Elsewhere>(gate);
  if (worker === elsewhere.home) elsewhere.fitsAtHome = true;
  return worker !== elsewhere.home && !brokenRule(worker, shape);
}

/** The `mark` of the shapes that have been found to fit nowhere. */
let strandedMark = -1;

/** Before a search for victims, since room has changed. */
export function forgetWhoIsStranded(): void {
  strandedMark = (strandedMark - 1) | i32.MIN_VALUE;
}

export function couldStartElsewhere(lease: Lease): bool {
  const mark = scratchMark();
  const shape = shapeOf(lease);
  let found: Worker | null = null;
  if (!shape.isResident || shape.mark !== strandedMark) {
    const gate = zeroedRecord<Elsewhere>();
    gate.home = lease.worker;
    gate.needs = Span.empty<Need>();
    gate.admits = admitsElsewhere;
    found = bestWorker(shape, gate);
    if (!found && !gate.fitsAtHome) shape.mark = strandedMark;
  }
  rewindScratch(mark);
  return found !== null;
}

/** The units of these leases, the oldest first. Those that were evicted before go in `leaving`. It sorts the leases. */
export function unitsOf(leases: Slice<Lease>, leaving: Slice<Lease>): Slice<Unit> {
  const units = Slice.inScratch<Unit>(leases.length);
  sort<Lease>(leases.data, leases.length, (a: Lease, b: Lease): bool => a.number < b.number);
  for (let i = 0; i < leases.length; i++) {
    const lease = leases.at(i);
    if (i > 0 && lease === leases.at(i - 1)) continue;
    if (isEvicted(lease)) leaving.push(lease);
    else if (i === 0 || !lease.details.isInGangOf(leases.at(i - 1).details)) units.push(Unit.of(lease));
  }
  return units;
}
