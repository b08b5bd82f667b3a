// Waiting tasks that have the same rules for their workers, and ask for the same resources, are one audience. Whether a
// worker suits it is asked once for them all, and only their amounts differ.

import { Supply } from "../ledger/supply";
import { NO_QUOTA } from "../ledger/tenants";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Demand } from "../model/demand";
import { createName, findName, HeldName, Name, onForget, scratchText } from "../model/names";
import { demandBytes } from "../model/resident-shapes";
import { INTOLERANT } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { ClauseKind, NameKind } from "../protocol";
import { AMOUNT_LANES, Vector } from "./vector";

/** Where one sieve has the rooms that it found for an audience. */
@unmanaged
export class RoomRange {
  /** The sieve's stamp that this is true of. */
  stamp: u64;
  start: i32;
  end: i32;
}

@unmanaged
export class Audience extends Name {
  private ranges0: v128;
  private ranges1: v128;
  private ranges2: v128;
  private ranges3: v128;
  /** One of its shapes, retained. Null for the gangs of many kinds of task, which any worker may suit. */
  sample: TaskShape | null;
  /** A rare label, resource or worker id that each of its workers has, or 0. */
  anchor: usize;

  rangeIn(sieve: i32): RoomRange {
    return changetype<RoomRange>(changetype<usize>(this) + offsetof<Audience>("ranges0") + <usize>sieve * 16);
  }
}

onForget(NameKind.Audience, (name: Name): void => {
  const sample = changetype<Audience>(name).sample;
  if (sample) sample.release();
});

export const ANY_WORKER = createName<Audience>(NameKind.Audience, null, changetype<usize>(""));

enum DemandKind {
  Quantity = 0,
  WholeDevices = 1,
  ShareOfEach = 2,
}

function kindOf(demand: Demand): DemandKind {
  if (demand.devices === 0) return DemandKind.Quantity;
  return demand.amount === 0 ? DemandKind.WholeDevices : DemandKind.ShareOfEach;
}

/** Its resources with their kinds, a 0, and the words of its rules. */
export function audienceText(shape: TaskShape): usize {
  const demands = shape.demands;
  const hasRules = shape.selector !== null || shape.workerId !== null || shape.tolerations !== INTOLERANT;
  const ruleBytes = hasRules ? shape.rulesEnd - demandBytes(shape) : 0;
  const listBytes = <usize>(demands.length + 1) * sizeof<usize>();
  const text = scratchText(listBytes + ruleBytes);
  for (let i = 0; i < demands.length; i++) {
    store<usize>(
      text + <usize>i * sizeof<usize>(),
      changetype<usize>(demands.at(i).resource) | <usize>kindOf(demands.at(i)),
    );
  }
  store<usize>(text + listBytes - sizeof<usize>(), 0);
  if (hasRules) memory.copy(text + listBytes, shape.words + shape.rulesEnd - ruleBytes, ruleBytes);
  return text;
}

function rarer(name: HeldName | null, other: HeldName): HeldName {
  return name && name.holders.length <= other.holders.length ? name : other;
}

function findAnchor(shape: TaskShape): usize {
  if (shape.workerId) return changetype<usize>(shape.workerId);
  const selector = shape.selector;
  let rarest: HeldName | null = null;
  for (let i = 0; selector && selector.length === 1 && i < selector.at(0).clauses.length; i++) {
    const clause = selector.at(0).clauses.at(i);
    if (clause.kind === ClauseKind.OneOf && clause.labelCount === 1) rarest = rarer(rarest, clause.labelAt(0));
  }
  for (let i = 0; i < shape.demands.length; i++) rarest = rarer(rarest, shape.demands.at(i).resource);
  return rarest && rarest.holders.length * 2 <= workers.length ? changetype<usize>(rarest) : 0;
}

/** The audience of a resident shape, with one more reference. */
export function retainAudience(shape: TaskShape, text: usize): Audience {
  const found = changetype<Audience | null>(findName(NameKind.Audience, null, text));
  if (found) {
    found.retain();
    return found;
  }
  const audience = createName<Audience>(NameKind.Audience, null, text);
  audience.sample = shape;
  audience.anchor = findAnchor(shape);
  shape.retain();
  return audience;
}

export function laneCount(shape: TaskShape): i32 {
  return min(shape.demands.length, AMOUNT_LANES);
}

export function setToNeeds(vector: Vector, shape: TaskShape): void {
  for (let lane = 0; lane < laneCount(shape); lane++) {
    const demand = shape.demands.at(lane);
    vector.set(lane, <f32>(demand.amount ? demand.amount : demand.devices));
  }
}

function freeFor(demand: Demand, supply: Supply): i64 {
  const devices = supply.devices;
  if (demand.devices === 0) return supply.reach;
  if (!devices) return 0;
  return demand.amount === 0 ? devices.untouchedCount : devices.largestFree;
}

function capacityFor(demand: Demand, supply: Supply): i64 {
  const devices = supply.devices;
  if (demand.devices === 0) return supply.capacity;
  if (!devices) return 0;
  return demand.amount === 0 ? devices.count : devices.size;
}

/** What a worker has for the tasks of a sample's audience. Returns false if that is nothing. */
export function setToRoom(vector: Vector, sample: TaskShape, worker: Worker, ofCapacity: bool): bool {
  for (let lane = 0; lane < laneCount(sample); lane++) {
    const demand = sample.demands.at(lane);
    const supply = worker.supplyOf(demand.resource);
    const room = !supply ? 0 : ofCapacity ? capacityFor(demand, supply) : freeFor(demand, supply);
    if (room <= 0) return false;
    vector.set(lane, <f32>room);
  }
  return true;
}

/** What so much of a quota is in a demand's lane. */
export function laneOfQuota(demand: Demand, left: i64): f32 {
  const each = demand.amount === 0 ? max(demand.resource.smallestDevice, 1) : 1;
  return left === NO_QUOTA ? Infinity : <f32>(max(left, 0) / each);
}
